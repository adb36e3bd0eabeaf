/* Which guest function begins at a place in the bytecode. */
#ifndef FTRACE_OCAML_NAMES_H
#define FTRACE_OCAML_NAMES_H

#include <ftrace.h>

/* Defines every function that the program's debug information names, called or not. */
void names_load(void);
/* `body` is a function's first instruction after any GRAB. */
ftrace_function names_find(int32_t *body);
void names_forget_loaded_code(void);

#endif
