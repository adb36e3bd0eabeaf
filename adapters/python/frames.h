/* Turns what either of Python's hooks reports into guest frames, on the thread that calls. */
#ifndef FTRACE_PYTHON_FRAMES_H
#define FTRACE_PYTHON_FRAMES_H

#include "python/functions.h"

/* A generator or coroutine is known by its frame object, from one piece to the next. `resumed` and
 * `yielding` are that object, or NULL at the start and at the end of a call. */
void frames_enter(PyObject *code, struct function function, PyObject *resumed);
void frames_leave(PyObject *code, PyObject *yielding);

/* Python code is about to call something. `function` need not be known. */
void frames_enter_builtin(struct function function);
void frames_leave_builtin(void);

/* Hooking has ended: closes this thread's frames now, and those of others at their next event. */
void frames_end_period(void);

#endif
