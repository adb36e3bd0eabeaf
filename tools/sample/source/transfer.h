/* Knows which reads and writes return early only because they are interrupted, and the calls that
 * would finish them. */
#ifndef FTRACE_SAMPLE_SOURCE_TRANSFER_H
#define FTRACE_SAMPLE_SOURCE_TRANSFER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct system_call {
    uint64_t number, arguments[6];
};

struct transfer_rest {
    uint32_t pid, tid;
    const struct transfer_form *form;
    struct system_call call; /* as the program made it */
    uint64_t done;           /* bytes; the caller adds to it */
};

/* For a stopped thread whose call returned `done`. False if that is the program's true result. */
bool transfer_begin(struct transfer_rest *rest, uint32_t pid, uint32_t tid,
                    const struct system_call *call, uint64_t done);
/* False if all is done. */
bool transfer_next(const struct transfer_rest *rest, struct system_call *call);
/* Whether that call, if it is not cut short, leaves nothing to do. */
bool transfer_is_last(const struct transfer_rest *rest);

#endif
