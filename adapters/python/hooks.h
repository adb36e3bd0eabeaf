/* How the interpreter is made to report its calls. */
#ifndef FTRACE_PYTHON_HOOKS_H
#define FTRACE_PYTHON_HOOKS_H

struct hooks {
    /* For every thread of the main interpreter. Calls that cannot be hooked mark the trace. */
    void (*start)(void);
    void (*stop)(void);
    /* Sees each audit event between the two. */
    void (*audit)(const char *event);
};

extern const struct hooks profile_hooks;    /* 3.11 */
extern const struct hooks monitoring_hooks; /* 3.12 and later */

#endif
