/* The targets: one file each. */
#ifndef FTRACE_PLUGIN_TARGETS_H
#define FTRACE_PLUGIN_TARGETS_H

#include "target_shape.h"

extern const struct ftrace_target ftrace_target_aarch64_elf;
extern const struct ftrace_target ftrace_target_x86_64_coff;
extern const struct ftrace_target ftrace_target_x86_64_elf;

#endif
