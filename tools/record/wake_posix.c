#include "record/wake.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "record/procfs.h"

/* Of the lists and entries that are followed in one process, which may have made a circle. */
enum { STEP_LIMIT = 1 << 24, BATCH = 128 };

struct sleeper {
    int memory;
    uint64_t table_address;
    struct wake_table table;
};

static bool read_at(int memory, uint64_t address, void *bytes, size_t size)
{
    return pread(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static int write_at(int memory, uint64_t address, const void *bytes, size_t size)
{
    return pwrite(memory, bytes, size, (off_t)address) < 0 ? errno : 0;
}

int wake_poke(int memory, const struct poke *poke)
{
    uint8_t seen[sizeof poke->off];
    if (poke->size > sizeof seen || poke->write_size > poke->size ||
        !read_at(memory, poke->address, seen, poke->size) ||
        memcmp(seen, poke->off, poke->size) != 0)
        return 0;
    return write_at(memory, poke->address, poke->on, poke->write_size);
}

/* Where the session is mapped, if private memory of no file comes just before; or else 0. Nobody
 * but the process itself can have written there. */
static uint64_t find_session(FILE *maps, int segment)
{
    uint64_t found = 0, private_end = 0;
    char *line = NULL;
    for (size_t size = 0; !found && getline(&line, &size, maps) > 0;) {
        char *at, *fields[5];
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] =
                strtok_r(i ? NULL : line, " ", &at); /* range, rights, offset, device, inode */
        if (!fields[4])
            break;
        char *dash;
        uint64_t start = strtoull(fields[0], &dash, 16), inode = strtoull(fields[4], NULL, 10);
        if (start == private_end && inode == (unsigned)segment && !strtoull(fields[2], NULL, 16) &&
            procfs_names_segment(at + strspn(at, " ")))
            found = start;
        private_end = !inode && fields[1][3] == 'p' ? strtoull(dash + 1, NULL, 16) : 0;
    }
    free(line);
    return found;
}

/* `sleeper->memory` is -1 if the process has no table. Each descriptor stays with the address space
 * that it found, and the first lists nothing once that is gone. So if it lists the session, the
 * second is not of some program that the process has become since. */
static int open_sleeper(const struct shared *shared, uint32_t tid, struct sleeper *sleeper)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/maps", tid);
    FILE *maps = fopen(path, "re");
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/mem", tid);
    sleeper->memory = maps ? open(path, O_RDWR | O_CLOEXEC) : -1;
    int failure = sleeper->memory < 0 && errno != ENOENT && errno != ESRCH ? errno : 0;
    uint64_t session = sleeper->memory >= 0 ? find_session(maps, shared->id) : 0;
    sleeper->table_address = session - sizeof sleeper->table;
    if (sleeper->memory >= 0 && (!session ||
                                 !read_at(sleeper->memory, sleeper->table_address, &sleeper->table,
                                          sizeof sleeper->table) ||
                                 sleeper->table.nonce != shared->nonce)) {
        close(sleeper->memory);
        sleeper->memory = -1;
    }
    if (maps)
        fclose(maps);
    return failure;
}

bool wake_has_table(const struct shared *shared, uint32_t pid)
{
    struct sleeper sleeper;
    open_sleeper(shared, pid, &sleeper);
    if (sleeper.memory >= 0)
        close(sleeper.memory);
    return sleeper.memory >= 0;
}

static int leave_mail(const struct sleeper *sleeper)
{
    return write_at(sleeper->memory,
                    sleeper->table_address + offsetof(struct wake_table, was_poked), &(uint64_t){1},
                    sizeof(uint64_t));
}

static bool lists(const id_list *ids, uint64_t id)
{
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id)
            return true;
    return false;
}

/* With `ids`, only the entries of those functions. */
static int follow_lists(const struct sleeper *sleeper, enum wake_reason reason, const id_list *ids)
{
    int failure = leave_mail(sleeper);
    uint64_t steps = 0;
    struct wake_list list;
    for (uint64_t at = sleeper->table.first[reason];
         !failure && at && steps++ < STEP_LIMIT && read_at(sleeper->memory, at, &list, sizeof list);
         at = list.next) {
        struct wake_entry batch[BATCH];
        for (uint64_t done = 0, count; !failure && done < list.count; done += count) {
            count = MIN(list.count - done, BATCH);
            if ((steps += count) > STEP_LIMIT ||
                !read_at(sleeper->memory, at + sizeof list + done * sizeof *batch, batch,
                         count * sizeof *batch))
                break;
            for (size_t i = 0; i < count && !failure; i++)
                if (!ids || lists(ids, batch[i].id))
                    failure = wake_poke(sleeper->memory, &batch[i].poke);
        }
    }
    /* The process may have looked while we wrote. */
    return failure ? failure : leave_mail(sleeper);
}

static int disarm_threads(const struct sleeper *sleeper)
{
    const struct wake_table *table = &sleeper->table;
    int failure = 0;
    uint64_t thread, link = table->threads;
    for (size_t steps = 0; !failure && steps < (size_t)4 * SESSION_THREADS &&
                           read_at(sleeper->memory, link, &thread, sizeof thread) && thread;
         steps++, link = thread + table->next_thread)
        for (size_t i = 0; i < COUNT_OF(table->thread_words) && !failure; i++)
            failure = write_at(sleeper->memory, thread + table->thread_words[i], &(uint64_t){0},
                               sizeof(uint64_t));
    return failure;
}

/* Its first thread may have ended, and then shows no memory. */
static int wake_process(const struct shared *shared, uint32_t pid, bool is_on)
{
    struct sleeper sleeper;
    int failure = open_sleeper(shared, pid, &sleeper);
    if (sleeper.memory < 0 && !failure) {
        pid_list threads = procfs_threads(pid);
        if (threads.count > 1)
            failure = open_sleeper(shared, threads.items[threads.count - 1], &sleeper);
        free(threads.items);
    }
    if (sleeper.memory < 0)
        return failure;
    failure = is_on ? follow_lists(&sleeper, WAKE_TO_RECORD, NULL) : disarm_threads(&sleeper);
    close(sleeper.memory);
    return failure;
}

int wake_all(struct shared *shared, bool is_on)
{
    int failure = 0;
    shared->session->is_poking = 1;
    pid_list processes = shared->is_passed ? procfs_processes() : procfs_descendants();
    for (size_t i = 0; i < processes.count; i++) {
        if (shared->is_passed && !procfs_may_hold(processes.items[i], shared->id))
            continue;
        int result = wake_process(shared, processes.items[i], is_on);
        failure = result ? result : failure;
    }
    free(processes.items);
    shared->session->is_poking = 0;
    return failure;
}

int wake_for_review(struct shared *shared, uint32_t tid, const id_list *ids)
{
    struct sleeper sleeper;
    shared->session->is_poking = 1;
    int failure = open_sleeper(shared, tid, &sleeper);
    if (sleeper.memory >= 0) {
        failure = follow_lists(&sleeper, WAKE_TO_REVIEW, ids);
        close(sleeper.memory);
    }
    shared->session->is_poking = 0;
    return failure;
}
