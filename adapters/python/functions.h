/* Finds the guest function for a code object or a builtin. None of this runs Python code. */
#ifndef FTRACE_PYTHON_FUNCTIONS_H
#define FTRACE_PYTHON_FUNCTIONS_H

#include <ftrace.h>

#include "python/api.h"

enum kind {
    KIND_PLAIN,
    KIND_OWN, /* in ftrace.py, which is not traced, nor are the builtins that it calls */
    KIND_GENERATOR,
    KIND_COROUTINE,
    KIND_TASK, /* of a frame only: a coroutine that an event loop runs */
    KIND_BUILTIN,
    KIND_CONTEXT_RUN, /* the builtin through which an event loop runs a task */
    KIND_MONITORING,  /* a builtin of sys.monitoring */
};

/* It fits the spare word of a code object, and so lives exactly as long. */
struct function {
    ftrace_function id;
    uint32_t is_known : 1, kind : 3;
    uint32_t start : 28; /* in 3.11, the offset of the instruction at which a generator begins */
};

/* False if this Python is not laid out as api.h says. */
bool functions_open(void);
struct function functions_find_code(PyObject *code);
/* `is_known` is false if `callable` is no builtin. */
struct function functions_find_builtin(PyObject *callable);
/* Code from the same file is then of KIND_OWN. */
void functions_hide_file_of(PyObject *code);
/* For this thread. */
void functions_forget_builtins(void);

#endif
