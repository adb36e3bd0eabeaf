/* Follows the recorder's descendants through /proc, and reports what they start, map and rename. */
#ifndef FTRACE_SAMPLE_SOURCE_FAMILY_H
#define FTRACE_SAMPLE_SOURCE_FAMILY_H

#include "base/map.h"
#include "sample/source/source.h"

struct family_thread {
    uint32_t pid, tid;
    bool is_running; /* or waiting for a processor */
    char name[16];
    uint64_t started;   /* tells it from a later thread with the same id */
    uint64_t system_ns; /* its CPU time in the kernel, to the nearest tick */
    /* The caller's, and zero at first. */
    uint64_t sampled_cpu_ns, dropped_ns;
    bool is_attached;
    struct family_process *process;
};

/* Set the first group, and zero the rest. */
struct family {
    struct source *source;
    uint64_t looked_ns; /* what is found next is taken to date from then */
    bool adds_running;  /* it follows those that are added, and not our own children */

    ARRAY(struct family_thread *) threads;
    struct map by_tid;
    struct map strangers; /* by pid: children that were there before their parents were added */
    uint64_t last_pid, searched_ns;
    bool may_have_missed;
};

/* False if /proc is missing, or numbers processes in another way than we do. */
bool family_is_possible(void);
/* From now on, with its later descendants. */
void family_add(struct family *family, uint32_t pid);
/* Brings `threads` up to date. Those that are attached stay, even if they have ended. */
void family_update(struct family *family);
/* Reports new code in the thread's process, unless it was looked for a moment ago. */
void family_update_mappings(struct family *family, const struct family_thread *thread);
/* How long it has run, and waited for a processor. False if it is gone. */
bool family_times(const struct family_thread *thread, uint64_t *cpu_ns, uint64_t *waited_ns);
void family_free(struct family *family);

/* A number in a thread's `status` file; 0 if it is gone. */
uint64_t family_status(uint32_t pid, uint32_t tid, const char *field, int base);

#endif
