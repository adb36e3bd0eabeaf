/* What a running process has loaded: whether it has sites, where libc's functions are, and where a
 * thread must not be when it is asked to call them. */
#ifndef FTRACE_RECORD_ATTACH_PROGRAM_H
#define FTRACE_RECORD_ATTACH_PROGRAM_H

#include "record/attach/errand.h"

/* Any of its threads that is alive will do for `tid`. */
bool program_has_sites(uint32_t tid);

/* Each address is 0 if the process has no such thing. */
struct program {
    uint32_t pid;
    uint64_t dlopen, dlerror, errno_location;
    uint64_t serve; /* the runtime's ATTACH_ENTRY */
    bool has_runtime, has_loader;
    uint64_t code; /* a copy of errand_code */
    struct program_parts *parts;
};

/* False if it is gone. It reads all that program_is_safe() needs, which keeps a stop short. */
bool program_open(struct program *program, uint32_t pid, uint32_t tid);
/* Writes errand_code where nothing else is, unless it is there. False if that cannot be done. */
bool program_add_code(struct program *program);
/* Once that is done: false if it has ended, or has become another program. */
bool program_is_there(const struct program *program);
/* For a stopped thread: whether it may call the runtime from there or, with `loads`, dlopen(). */
bool program_is_safe(const struct program *program, uint32_t tid, const struct errand_pose *pose,
                     bool loads);
void program_close(struct program *program);

#endif
