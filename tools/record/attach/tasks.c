#include "record/attach/tasks.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The fields of `stat` in proc(5). */
enum { STAT_PARENT = 4, STAT_STARTED = 22, STAT_CODE = 26, STAT_STACK = 28 };

struct task tasks_look(uint32_t tid)
{
    char file[32];
    snprintf(file, sizeof file, "task/%u/stat", tid);
    struct task task = {.state = 'X'};
    char *text = procfs_read(tid, file);
    char *name = text ? strchr(text, '(') : NULL, *at = name ? strrchr(name, ')') : NULL;
    if (at && strlen(at) > 3) {
        snprintf(task.name, sizeof task.name, "%.*s", (int)(at - name - 1), name + 1);
        task.state = at[2];
        at += 3;
        uint64_t fields[STAT_STACK + 1];
        for (size_t field = STAT_PARENT; field < COUNT_OF(fields); field++)
            fields[field] = strtoull(at, &at, 10);
        task.parent = (uint32_t)fields[STAT_PARENT];
        task.started = fields[STAT_STARTED];
        task.program = fields[STAT_CODE] > 1 ? fields[STAT_CODE] ^ fields[STAT_STACK] << 1 : 0;
    }
    free(text);
    return task;
}

static bool is_alive(uint32_t tid)
{
    struct task task = tasks_look(tid);
    return !task_has_ended(&task);
}

uint32_t tasks_any_alive(uint32_t pid)
{
    if (is_alive(pid))
        return pid;
    pid_list threads = procfs_threads(pid);
    uint32_t alive = 0;
    for (size_t i = 0; i < threads.count && !alive; i++)
        alive = is_alive(threads.items[i]) ? threads.items[i] : 0;
    free(threads.items);
    return alive;
}

uint64_t tasks_cpu_ns(uint32_t tid)
{
    char *text = procfs_read(tid, "schedstat");
    uint64_t ns = text ? strtoull(text, NULL, 10) : 0;
    free(text);
    return ns;
}

bool tasks_await_progress(uint32_t pid)
{
    enum { ENOUGH_NS = 100000, PAUSE_US = 500, PAUSES = 4000 };
    pid_list threads = procfs_threads(pid);
    uint64_t *before = memory_new(threads.count + 1, sizeof *before);
    for (size_t i = 0; i < threads.count; i++)
        before[i] = tasks_cpu_ns(threads.items[i]);
    size_t done = 0;
    for (int pauses = 0; done < threads.count && pauses < PAUSES;) {
        uint32_t tid = threads.items[done];
        if (strchr("SXZ", tasks_look(tid).state) || tasks_cpu_ns(tid) - before[done] > ENOUGH_NS) {
            done++;
        } else {
            usleep(PAUSE_US);
            pauses++;
        }
    }
    free(before);
    free(threads.items);
    return done == threads.count;
}
