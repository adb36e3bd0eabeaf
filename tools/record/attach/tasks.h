/* What /proc says of the threads of a process that we did not start. */
#ifndef FTRACE_RECORD_ATTACH_TASKS_H
#define FTRACE_RECORD_ATTACH_TASKS_H

#include "record/procfs.h"

struct task {
    char state; /* as ps shows it; 'X' if it is gone */
    char name[16];
    uint32_t parent;
    uint64_t started; /* tells it from a later one with the same id */
    uint64_t program; /* changes with an exec. 0 in the midst of one, or if we may not know */
};

struct task tasks_look(uint32_t tid);

static inline bool task_has_ended(const struct task *task)
{
    return task->state == 'X' || task->state == 'Z';
}

/* The first thread may end before the others, and then shows no memory. 0 if all have. */
uint32_t tasks_any_alive(uint32_t pid);
uint64_t tasks_cpu_ns(uint32_t tid);
/* Waits until each thread has been asleep or has run. False if that takes too long. */
bool tasks_await_progress(uint32_t pid);

#endif
