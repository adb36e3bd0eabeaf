/* How libraries report failure. Only cli/ prints. */
#ifndef FTRACE_BASE_ERROR_H
#define FTRACE_BASE_ERROR_H

#include <stdbool.h>

/* The cause and the fix, without the "ftrace: " prefix or a final newline. */
struct error {
    char message[2048];
};

/* Sets the message and returns false, for `return fail(error, ...)`. */
__attribute__((format(printf, 2, 3))) bool fail(struct error *error, const char *format, ...);

#endif
