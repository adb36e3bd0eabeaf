/* All that the command needs of the operating system beyond standard C. */
#ifndef FTRACE_CLI_SYSTEM_H
#define FTRACE_CLI_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Makes a closed pipe end the command at once and in silence. */
void system_prepare_output(void);

bool system_is_terminal(FILE *stream);
/* 0 if it is not a terminal. */
size_t system_terminal_width(FILE *stream);
bool system_is_file(FILE *stream);

bool system_exists(const char *path);
/* Gives `path` this content in one step, or leaves it as it was and sets errno. */
bool system_replace_file(const char *path, const void *content, size_t size);

uint64_t system_milliseconds(void);

#endif
