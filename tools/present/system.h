/* What the commands need of the operating system beyond standard C and destination.h. */
#ifndef FTRACE_PRESENT_SYSTEM_H
#define FTRACE_PRESENT_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Makes a closed pipe end the command at once and in silence. */
void system_prepare_output(void);
/* Ends a command that failed. */
__attribute__((noreturn)) void system_exit(int status);

bool system_is_terminal(FILE *stream);
/* 0 if it is not a terminal. */
size_t system_terminal_width(FILE *stream);
bool system_is_file(FILE *stream);

/* Of this program, for the caller to free; or NULL, with errno set. */
char *system_own_path(void);
bool system_exists(const char *path);
/* Asks the desktop to open the file, and does not wait. False if there is no desktop. */
bool system_show(const char *path);

uint64_t system_milliseconds(void);

#endif
