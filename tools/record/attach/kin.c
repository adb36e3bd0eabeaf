#include "record/attach/kin.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "record/clocks.h"
#include "runtime/attach_layout.h"

enum { SETTLING_NS = 2000 * MILLISECOND };

static struct relative *find(const struct kin *kin, uint32_t pid)
{
    return (void *)(uintptr_t)map_get(&kin->by_pid, pid);
}

static struct relative *add(struct kin *kin, uint32_t pid, struct task task)
{
    struct relative *relative = memory_new(1, sizeof *relative);
    *relative = (struct relative){pid, .task = task};
    *ARRAY_ADD(kin->all) = relative;
    map_put(&kin->by_pid, pid, (uintptr_t)relative);
    return relative;
}

static bool is_included(const struct kin *kin, uint32_t pid)
{
    return kin->subjects->includes && pid != (uint32_t)getpid() && pid != (uint32_t)getppid() &&
           kin->subjects->includes(pid);
}

/* Nothing is new unless an id has been given out. A process is listed a moment after it has one. */
static bool may_have_news(struct kin *kin)
{
    char text[128] = "";
    FILE *file = fopen("/proc/loadavg", "re");
    const char *field = file && fgets(text, sizeof text, file) ? strrchr(text, ' ') : NULL;
    if (file)
        fclose(file);
    uint64_t last_pid = field ? strtoull(field, NULL, 10) : 0;
    bool is_new = !last_pid || last_pid != kin->last_pid, may = is_new || kin->may_have_missed;
    kin->last_pid = last_pid;
    kin->may_have_missed = is_new;
    return may;
}

/* Returns those that were not there the last time. */
static pid_list list_anew(struct kin *kin)
{
    pid_list all = procfs_processes();
    struct map listed = {0};
    size_t fresh = 0;
    for (size_t i = 0; i < all.count; i++) {
        map_put(&listed, all.items[i], true);
        if (!map_get(&kin->listed, all.items[i]))
            all.items[fresh++] = all.items[i];
    }
    map_free(&kin->listed);
    kin->listed = listed;
    all.count = fresh;
    return all;
}

void kin_begin(struct kin *kin, const struct subjects *subjects, const struct shared *shared)
{
    *kin = (struct kin){subjects, .shared = shared};
    for (size_t i = 0; i < subjects->pid_count; i++)
        add(kin, subjects->pids[i], tasks_look(subjects->pids[i]))->was_named = true;
    pid_list all = list_anew(kin);
    for (size_t i = 0; i < all.count; i++)
        if (!find(kin, all.items[i]) && is_included(kin, all.items[i]))
            add(kin, all.items[i], tasks_look(all.items[i]));
    free(all.items);
}

static void take_new_program(struct relative *relative)
{
    relative->stage = KIN_NEW;
    relative->is_late = true;
    relative->settled_ns = clocks_ns(CLOCK_MONOTONIC) + SETTLING_NS;
}

static bool awaits_us(const struct kin *kin, uint32_t pid)
{
    char path[32], wanted[64], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%u/environ", pid);
    snprintf(wanted, sizeof wanted, ATTACH_AWAIT_VARIABLE "=%016" PRIx64, kin->shared->nonce);
    FILE *file = fopen(path, "re");
    bool awaits = false;
    for (size_t room = 0; file && !awaits && getdelim(&entry, &room, 0, file) > 0;)
        awaits = strncmp(entry, wanted, strlen(wanted)) == 0;
    free(entry);
    if (file)
        fclose(file);
    return awaits;
}

static void consider(struct kin *kin, uint32_t pid)
{
    struct task task = tasks_look(pid);
    const struct relative *parent = find(kin, task.parent);
    if (task_has_ended(&task) || find(kin, pid))
        return;
    if (parent || procfs_may_hold(pid, kin->shared->id)) {
        /* It is taken for a copy, until the next look finds that it is not. */
        task.program = parent ? parent->task.program : task.program;
        struct relative *child = add(kin, pid, task);
        child->is_child = true;
        child->stage = KIN_DONE_WITH;
    } else if (awaits_us(kin, pid)) {
        struct relative *heir = add(kin, pid, task);
        heir->is_child = true;
        take_new_program(heir);
    } else if (is_included(kin, pid)) {
        take_new_program(add(kin, pid, task));
    }
}

/* False if it has ended. */
static bool look_again(struct relative *relative)
{
    struct task task = tasks_look(relative->pid);
    if (task.started != relative->task.started)
        return false;
    if (task_has_ended(&task))
        return tasks_any_alive(relative->pid);
    if (task.program && task.program != relative->task.program) {
        relative->task = task;
        take_new_program(relative);
    }
    return true;
}

void kin_update(struct kin *kin)
{
    pid_list fresh = may_have_news(kin) ? list_anew(kin) : (pid_list){0};
    for (size_t i = 0; i < fresh.count; i++)
        consider(kin, fresh.items[i]);
    free(fresh.items);
    size_t kept = 0;
    for (size_t i = 0; i < kin->all.count; i++) {
        struct relative *relative = kin->all.items[i];
        if (look_again(relative)) {
            kin->all.items[kept++] = relative;
        } else {
            map_remove(&kin->by_pid, relative->pid);
            visit_free(&relative->visit);
            free(relative);
        }
    }
    kin->all.count = kept;
}
