#include "sample/source/family.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "sample/source/mapped.h"

enum {
    SEARCH_EVERY_NS = 20000000,
    MAPPINGS_EVERY_NS = 20000000,
    MAPPINGS_REST = 10, /* times as long as it took to read them */
};

/* The fields of `stat` in proc(5), and the kernel's PF_ flags. */
enum {
    STAT_FLAGS = 9,
    STAT_SYSTEM = 15,
    STAT_STARTED = 22,
    STAT_SIZE = 23,
    STAT_CODE = 26,
    STAT_STACK = 28
};
enum { FLAG_EXITING = 4, FLAG_FORKED_ONLY = 0x40 };

struct status {
    char name[16], state;
    uint64_t fields[STAT_STACK + 1];
};

struct family_process {
    unsigned threads;
    uint64_t program;          /* changes with an exec; 0 before the first */
    uint64_t size, read_size;  /* of its address space: now, and when the mappings were read */
    uint64_t read_ns, rest_ns; /* the first is well after the time given to its fork or exec */
    struct map mappings;       /* by the hash of their lines */
};

static bool read_text(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[MAX(got, 0)] = 0;
    return got > 0;
}

enum { PATH_BYTES = 64 };

static const char *path_of(char *path, uint32_t pid, uint32_t tid, const char *name)
{
    snprintf(path, PATH_BYTES, "/proc/%u/task/%u/%s", pid, tid, name);
    return path;
}

static bool read_thread(uint32_t pid, uint32_t tid, const char *name, char *text, size_t size)
{
    char path[PATH_BYTES];
    return read_text(path_of(path, pid, tid, name), text, size);
}

uint64_t family_status(uint32_t pid, uint32_t tid, const char *field, int base)
{
    char text[1 << 14], label[32];
    int length = snprintf(label, sizeof label, "\n%s:", field);
    read_thread(pid, tid, "status", text, sizeof text);
    const char *line = strstr(text, label);
    return line ? strtoull(line + length, NULL, base) : 0;
}

bool family_is_possible(void)
{
    char text[32], path[PATH_BYTES];
    return read_text("/proc/self/stat", text, sizeof text) && strtol(text, NULL, 10) == getpid() &&
           access(path_of(path, getpid(), getpid(), "children"), R_OK) == 0;
}

static bool read_status(uint32_t pid, uint32_t tid, struct status *status)
{
    char text[1024];
    read_thread(pid, tid, "stat", text, sizeof text);
    char *name = strchr(text, '('), *at = strrchr(text, ')');
    if (!name || at < name || strlen(at) < 3)
        return false;
    snprintf(status->name, sizeof status->name, "%.*s", (int)(at - name - 1), name + 1);
    status->state = at[2];
    at += 3;
    for (size_t field = 4; field < COUNT_OF(status->fields); field++)
        status->fields[field] = strtoull(at, &at, 10);
    return true;
}

static bool has_ended(const struct status *status)
{
    return status->fields[STAT_FLAGS] & FLAG_EXITING;
}

static struct family_thread *find(const struct family *family, uint32_t tid)
{
    return (void *)(uintptr_t)map_get(&family->by_tid, tid);
}

static void post(const struct family *family, const struct family_thread *thread,
                 struct report report)
{
    report.pid = thread->pid;
    report.tid = thread->tid;
    if (!report.ns)
        report.ns = family->looked_ns;
    source_post(family->source, &report);
}

/* `parent` is a thread of the same process, or of the one that forked it, or NULL. */
static void add_thread(struct family *family, uint32_t pid, uint32_t tid,
                       const struct family_thread *parent)
{
    struct status status;
    if (find(family, tid) || !read_status(pid, tid, &status) || has_ended(&status))
        return;
    struct family_thread *thread = memory_new(1, sizeof *thread);
    *thread = (struct family_thread){pid, tid, .started = status.fields[STAT_STARTED]};
    if (parent && parent->pid == pid) {
        thread->process = parent->process;
    } else {
        thread->process = memory_new(1, sizeof *thread->process);
        thread->process->read_ns = source_now_ns();
        thread->process->program = parent ? 0 : UINT64_MAX;
    }
    thread->process->threads++;
    *ARRAY_ADD(family->threads) = thread;
    map_put(&family->by_tid, tid, (uintptr_t)thread);
    if (parent)
        post(family, thread,
             (struct report){REPORT_FORKED, .parent_pid = parent->pid, .parent_tid = parent->tid});
}

static void add_children(struct family *family, uint32_t pid, uint32_t tid,
                         const struct family_thread *parent, bool are_strangers)
{
    char path[PATH_BYTES], *word = NULL;
    size_t room;
    FILE *list = fopen(path_of(path, pid, tid, "children"), "re");
    if (!list)
        return;
    while (getdelim(&word, &room, ' ', list) > 0) {
        uint32_t child = (uint32_t)strtoul(word, NULL, 10);
        if (are_strangers)
            map_put(&family->strangers, child, true);
        else if (!map_get(&family->strangers, child))
            add_thread(family, child, child, parent);
    }
    free(word);
    fclose(list);
}

static void add_siblings(struct family *family, const struct family_thread *thread)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%u/task", thread->pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            add_thread(family, thread->pid, (uint32_t)strtoul(entry->d_name, NULL, 10), thread);
    closedir(folder);
}

/* Nothing is new unless an id has been given out. A task is listed a moment after it has one. */
static bool should_search(struct family *family, uint64_t now)
{
    char text[128];
    read_text("/proc/loadavg", text, sizeof text);
    const char *field = strrchr(text, ' ');
    uint64_t last_pid = field ? strtoull(field, NULL, 10) : now;
    bool is_new = last_pid != family->last_pid;
    bool should = is_new || family->may_have_missed || now - family->searched_ns > SEARCH_EVERY_NS;
    family->last_pid = last_pid;
    family->may_have_missed = is_new;
    if (should)
        family->searched_ns = now;
    return should;
}

static void check_program(struct family *family, const struct family_thread *thread,
                          const struct status *status)
{
    struct family_process *process = thread->process;
    uint64_t program = status->fields[STAT_FLAGS] & FLAG_FORKED_ONLY
                           ? 0
                           : (status->fields[STAT_CODE] ^ status->fields[STAT_STACK] << 1) | 1;
    /* In the midst of an exec, it has no code. */
    if (thread->tid != thread->pid || program == process->program || !status->fields[STAT_CODE])
        return;
    process->program = program;
    process->read_ns = source_now_ns();
    process->read_size = process->rest_ns = 0;
    map_free(&process->mappings);
    post(family, thread, (struct report){REPORT_EXECED, .text = memory_format("%s", status->name)});
}

static void look_at(struct family *family, struct family_thread *thread,
                    const struct status *status)
{
    check_program(family, thread, status);
    thread->system_ns = status->fields[STAT_SYSTEM] * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
    thread->process->size = status->fields[STAT_SIZE];
    /* A 32-bit process has other system calls, which could not be repaired. */
    thread->is_running = status->state == 'R' && status->fields[STAT_STACK] > UINT32_MAX;
    if (strcmp(thread->name, status->name) != 0) {
        memcpy(thread->name, status->name, sizeof thread->name);
        post(family, thread,
             (struct report){REPORT_RENAMED, .text = memory_format("%s", status->name)});
    }
}

static void free_thread(struct family_thread *thread)
{
    if (!--thread->process->threads) {
        map_free(&thread->process->mappings);
        free(thread->process);
    }
    free(thread);
}

void family_add(struct family *family, uint32_t pid)
{
    size_t first = family->threads.count;
    struct status status;
    add_thread(family, pid, pid, NULL);
    if (first == family->threads.count || !read_status(pid, pid, &status))
        return;
    look_at(family, family->threads.items[first], &status);
    add_siblings(family, family->threads.items[first]);
    for (size_t i = first; i < family->threads.count; i++) {
        struct family_thread *thread = family->threads.items[i];
        if (read_status(pid, thread->tid, &status))
            look_at(family, thread, &status);
        family_times(thread, &thread->sampled_cpu_ns, &(uint64_t){0});
        thread->dropped_ns = thread->system_ns;
        add_children(family, pid, thread->tid, thread, true);
    }
}

void family_update(struct family *family)
{
    uint64_t now = source_now_ns();
    bool searches = should_search(family, now);
    if (searches && !family->adds_running) /* the command, and orphans that come to a subreaper */
        add_children(family, getpid(), getpid(), NULL, false);
    struct map searched = {0};
    size_t kept = 0;
    for (size_t i = 0; i < family->threads.count; i++) {
        struct family_thread *thread = family->threads.items[i];
        struct status status;
        bool is_same = read_status(thread->pid, thread->tid, &status) &&
                       status.fields[STAT_STARTED] == thread->started;
        bool is_alive = is_same && !has_ended(&status);
        thread->is_running = false;
        if (is_alive)
            look_at(family, thread, &status);
        /* A process outlives a first thread that ends alone. */
        if (!map_get(&searched, thread->pid) &&
            (is_alive ? searches : thread->tid == thread->pid && is_same)) {
            map_put(&searched, thread->pid, true);
            add_siblings(family, thread);
        }
        if (is_alive && searches)
            add_children(family, thread->pid, thread->tid, thread, false);
        if (is_alive || thread->is_attached) {
            family->threads.items[kept++] = thread;
        } else {
            post(family, thread, (struct report){REPORT_EXITED, .ns = source_now_ns()});
            map_remove(&family->by_tid, thread->tid);
            free_thread(thread);
        }
    }
    map_free(&searched);
    family->threads.count = kept;
    family->looked_ns = now;
}

static void take_mapping(const struct family *family, const struct family_thread *thread,
                         char *line, struct map *seen)
{
    uint64_t hash = XXH3_64bits(line, strlen(line));
    struct mapping code = mapped_parse(line);
    if (!code.is_code)
        return;
    map_put(seen, hash, true);
    if (map_get(&thread->process->mappings, hash))
        return;
    post(family, thread,
         (struct report){REPORT_MAPPED, .ns = thread->process->read_ns, .address = code.start,
                         .size = code.end - code.start, .offset = code.offset,
                         .text = memory_format("%s", code.path),
                         .file = family->adds_running
                                     ? mapped_source(thread->tid, code.path, code.start)
                                     : NULL});
}

void family_update_mappings(struct family *family, const struct family_thread *thread)
{
    struct family_process *process = thread->process;
    uint64_t now = source_now_ns(), age = now - process->read_ns;
    if (age < process->rest_ns || (process->size == process->read_size && age < MAPPINGS_EVERY_NS))
        return;
    char path[PATH_BYTES], *line = NULL;
    size_t room;
    FILE *list = fopen(path_of(path, thread->pid, thread->tid, "maps"), "re");
    if (!list)
        return;
    struct map seen = {0};
    while (getline(&line, &room, list) > 0)
        take_mapping(family, thread, line, &seen);
    free(line);
    fclose(list);
    map_free(&process->mappings);
    process->mappings = seen;
    process->read_size = process->size;
    process->read_ns = now;
    process->rest_ns = MIN(MAPPINGS_REST * (source_now_ns() - now), MAPPINGS_EVERY_NS);
}

bool family_times(const struct family_thread *thread, uint64_t *cpu_ns, uint64_t *waited_ns)
{
    char text[80], *at;
    bool is_read = read_thread(thread->pid, thread->tid, "schedstat", text, sizeof text);
    *cpu_ns = strtoull(text, &at, 10);
    *waited_ns = strtoull(at, NULL, 10);
    return is_read;
}

void family_free(struct family *family)
{
    for (size_t i = 0; i < family->threads.count; i++)
        free_thread(family->threads.items[i]);
    free(family->threads.items);
    map_free(&family->by_tid);
    map_free(&family->strangers);
}
