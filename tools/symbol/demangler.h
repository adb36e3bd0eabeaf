/* The system's demangler. */
#ifndef FTRACE_SYMBOL_DEMANGLER_H
#define FTRACE_SYMBOL_DEMANGLER_H

#include <stdbool.h>

/* NULL if it is not mangled. The caller frees it. */
char *demangler_read(const char *symbol, bool with_signature);

#endif
