/* Messages on standard error. Each is given without the "ftrace: " prefix or a final newline.
 * Control characters are escaped, but for newlines, which start an indented line. */
#ifndef FTRACE_PRESENT_MESSAGE_H
#define FTRACE_PRESENT_MESSAGE_H

enum { STATUS_OK, STATUS_CHECK_FAILED, STATUS_BAD_INPUT, STATUS_RECORDER_FAILED = 125 };

/* What die() exits with. */
extern int message_failure_status;
/* If set, die() also gives it the message. */
extern void (*message_on_death)(const char *message);

__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
/* Exits as die() does, when say() has already given the cause. */
__attribute__((noreturn)) void stop(void);
/* For memory_exhausted. */
__attribute__((noreturn)) void message_out_of_memory(void);

#endif
