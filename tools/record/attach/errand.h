/* Sends a thread that ptrace has stopped to run a script. One change of its registers starts it,
 * and it comes back by itself, so whatever becomes of the tracer is harmless. A system call that
 * the stop interrupted then goes on. A folder for each processor supplies this. */
#ifndef FTRACE_RECORD_ATTACH_ERRAND_H
#define FTRACE_RECORD_ATTACH_ERRAND_H

#include <stdbool.h>

#include "record/attach/script.h"
#include "sample/source/transfer.h"

extern const bool errand_is_supported;
/* What must be in the process, anywhere that is executable. */
extern const uint8_t errand_code[];
extern const uint32_t errand_code_size;

struct errand_pose {
    uint64_t pc, stack;
    bool is_waiting; /* in `call`, which has more to do */
    struct system_call call;
};

/* False if the thread cannot be sent just now. */
bool errand_look(uint32_t pid, uint32_t tid, struct errand_pose *pose);
/* Where the script must be, for a thread that has that stack pointer. */
uint64_t errand_script_address(uint64_t stack);

struct errand {
    uint32_t pid, tid;
    uint64_t code;           /* the address of errand_code */
    uint64_t errno_location; /* of libc's __errno_location(); 0 if the script keeps errno itself */
    uint64_t token;          /* not 0 */
    uint64_t token_address;  /* set by errand_send(): `token` is there until the script is done */
};

/* The thread sets out when it is next let go. False, with nothing changed, if it has no room. */
bool errand_send(struct errand *errand, const struct script *script);

#endif
