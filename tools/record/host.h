/* The machine that the recorder runs on, and how its system speaks of things. */
#ifndef FTRACE_RECORD_HOST_H
#define FTRACE_RECORD_HOST_H

#include <stdbool.h>

#include "base/bytes.h"

const char *host_name(void);
/* Such as "x86_64-linux". */
const char *host_platform(void);

/* Adds the name of what killed a process, as in struct killed: such as "SIGSEGV". */
void host_describe_signal(struct bytes *text, int signal);
bool host_signal_may_be_full_stack(int signal);

/* Why a run made no calls, and what to do. One of the last two follows the first. */
extern const struct host_advice {
    const char *not_built, *paused, *no_guest, *try_profile;
} host_advice;

#endif
