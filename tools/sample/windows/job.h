/* Follows the command and its descendants, and reports what they start and load. */
#ifndef FTRACE_SAMPLE_WINDOWS_JOB_H
#define FTRACE_SAMPLE_WINDOWS_JOB_H

#include <windows.h>

#include "base/map.h"
#include "sample/source/source.h"

struct job_thread {
    struct job_process *process;
    HANDLE handle;
    uint32_t tid;
    bool has_ended; /* until the next update, which forgets it */
    char name[64];
    uint64_t named_ns;
    /* The caller's, and zero at first. It leaves no samples in a thread that has ended. */
    ARRAY(struct report) unweighed;
    uint64_t user_ns, owed_ns, moved_ns, cycles, waits_at, stack_limit, stack_base;
};

struct job_process {
    HANDLE handle;
    uint32_t pid, thread_count;
    uint64_t listed_ns;
    ARRAY(struct job_mapping) mappings;
};

/* Zero, but for what job_open() sets. */
struct job {
    struct source *source;
    HANDLE handle;
    uint64_t looked_ns; /* what is found next is taken to date from then */
    ARRAY(struct job_thread *) threads;
    struct map by_tid, by_pid;
};

/* For a process that has yet to run. False if Windows refuses. */
bool job_open(struct job *job, struct source *source, uint32_t pid);
/* Reports and forgets the threads that `has_ended`, and finds those that have begun or ended. */
void job_update(struct job *job);
/* Before a sample at this address: reports what the process has loaded, if that may be new. */
void job_update_mappings(struct job *job, struct job_thread *thread, uint64_t address, uint64_t ns);
/* Whether the address may be in one of the DLLs that make system calls. */
bool job_is_in_stubs(const struct job_process *process, uint64_t address);
void job_close(struct job *job);

#endif
