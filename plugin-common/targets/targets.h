/* The targets, and what they share. */
#ifndef FTRACE_PLUGIN_TARGETS_H
#define FTRACE_PLUGIN_TARGETS_H

#include "assembly.h"

extern const struct ftrace_target ftrace_target_x86_64_elf;

/* `text` as an assembler string, quotes included. The caller frees it. */
char *ftrace_quoted(const char *text);

#endif
