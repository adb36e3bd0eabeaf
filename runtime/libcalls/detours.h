/* For a call through a register whose address is also put to other uses, so that its load cannot be
 * moved. The call itself is led to a *detour*, which goes to the wrapper if the register holds the
 * function, and else where the call would have. Heavy code, under the process lock. */
#ifndef FTRACE_LIBCALLS_DETOURS_H
#define FTRACE_LIBCALLS_DETOURS_H

#include "module.h"

/* For a module that is new, and may have the struct of one that has gone. */
void detours_forget(const struct module *module);
/* Finds room for the detour of the instruction at `call`. Returns its address, or 0. */
uintptr_t detours_reserve(const struct module *module, uintptr_t call);
/* False if the code cannot be written. */
bool detours_open(const struct module *module, uintptr_t call, uintptr_t detour, uintptr_t function,
                  uintptr_t wrapper);

#endif
