/* What the system says of a traced thread or process, apart from whether it exists. Ids are those
 * of our pid namespace. A status is an exit code or, if negative, the signal that killed it. */
#ifndef FTRACE_RECORD_VITALS_H
#define FTRACE_RECORD_VITALS_H

#include "record/shared.h"

struct thread_vitals {
    uint64_t cpu_ns; /* in steps of some milliseconds */
    bool is_running; /* or is ready to */
    bool has_left;   /* it has ended, or has executed a program that is not traced */
    bool has_ended;
};

/* `name` is the one that the thread last logged. False if nothing can be learned. */
bool vitals_of_thread(const struct shared *shared, uint32_t pid, uint32_t tid, const char *name,
                      struct thread_vitals *vitals);

/* A hold on a process, which tells of its end though its parent has not yet asked. 0 is none: the
 * process is gone, or the system has no more to give. */
typedef intptr_t process_handle;
process_handle vitals_open(uint32_t pid);
bool vitals_has_ended(process_handle handle);
/* Of one that has ended. False if the system does not say, or not yet. */
bool vitals_status(process_handle handle, uint32_t pid, int *status);
void vitals_close(process_handle handle);

/* Whether a process that ended so was cut short, and not merely told to stop. */
bool vitals_is_crash(int status);

#endif
