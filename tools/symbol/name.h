/* Spells a linker's symbol as the plugin spells its function, so that the two can be matched. */
#ifndef FTRACE_SYMBOL_NAME_H
#define FTRACE_SYMBOL_NAME_H

#include <stdbool.h>

/* Demangled, and without ABI tags. The caller frees it. */
char *symbol_name(const char *symbol, bool with_signature);
/* Likewise, and without a version, or the suffix of a part or copy that the compiler made. */
char *symbol_source_name(const char *symbol, bool with_signature);

#endif
