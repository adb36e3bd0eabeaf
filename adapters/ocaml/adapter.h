/* What OCaml's bytecode interpreter calls to keep its guest frames. hooks.sed says where. */
#ifndef FTRACE_OCAML_ADAPTER_H
#define FTRACE_OCAML_ADAPTER_H

#include <stdint.h>

/* Control has come to a closure's code. Nothing opens while it still gathers arguments, so a
 * partial application is no call. */
void adapter_enter(int32_t *code);
/* The running function returns, or makes a tail call. */
void adapter_leave(void);

/* A `try`, or a run of the interpreter, begins or ends. */
void adapter_push_handler(void);
void adapter_pop_handler(void);
/* An exception goes to the newest of them, and ends it. */
void adapter_raise(void);

/* Dynlink or the toplevel has loaded code, perhaps where other code used to be. */
void adapter_forget_loaded_code(void);

#endif
