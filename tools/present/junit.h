/* Writes one JUnit XML report to standard output, as CI servers read them. Any text may be given.
 */
#ifndef FTRACE_PRESENT_JUNIT_H
#define FTRACE_PRESENT_JUNIT_H

#include <stddef.h>

enum junit_outcome { JUNIT_PASSED, JUNIT_FAILED, JUNIT_ERROR, JUNIT_SKIPPED, JUNIT_OUTCOMES };

struct junit_case {
    const char *name;
    const char *file; /* may be NULL */
    size_t line;
    enum junit_outcome outcome;
    const char *message; /* for any outcome but a pass */
};

/* The report starts with its totals, so cases are kept until junit_write(). This copies the text.
 */
void junit_add(struct junit_case test);
void junit_write(const char *suite);

#endif
