/* An audit hook is the one thing that Python accepts before it has started. */
#ifndef FTRACE_PYTHON_AUDIT_H
#define FTRACE_PYTHON_AUDIT_H

#include "python/api.h"

/* Passes every later audit event to `hook`. Call it once, before Python starts or with the GIL. */
void audit_listen(void (*hook)(const char *event, PyObject *arguments), bool has_started);

#endif
