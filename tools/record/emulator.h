/* Recording a program for another processor, which QEMU runs. Its cycle counter is not ours, so
 * both sides read the monotonic clock. */
#ifndef FTRACE_RECORD_EMULATOR_H
#define FTRACE_RECORD_EMULATOR_H

#include "record/options.h"

/* The target, such as "aarch64-linux-gnu", if the command names its emulator; otherwise NULL. */
const char *emulator_target(const struct record_options *options);

/* The path of that target's runtime, which the caller frees. */
char *emulator_runtime(const struct record_options *options, const char *target);

/* Has the emulator, once it is started from this process, preload `runtime` into its program. */
void emulator_preload(const char *runtime);

#endif
