/* A source function's identity, worked out the same way for every compiler. */
#ifndef FTRACE_PLUGIN_FUNCTION_H
#define FTRACE_PLUGIN_FUNCTION_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A longer name is cut to this many bytes, the last of which are a hash of the whole name. */
#define FTRACE_NAME_LIMIT 65535
#define FTRACE_SYMBOL_SIZE 48

struct ftrace_source_function {
    char *name, *short_name;
    char *path; /* absolute and normalised */
    char *file; /* `path` after the prefix maps: what the descriptor holds */
    unsigned line;
    char symbol[FTRACE_SYMBOL_SIZE]; /* the descriptor's: a hash of name, file and line */
};

/* `name` is an Itanium C++ mangled name, which is demangled, or else the source name. All variants
 * of a constructor or destructor get one identity. `file` is as the compiler spells it, and `line`
 * is that of the function's name in its definition, or of the macro use that made it. */
void ftrace_function_init(struct ftrace_source_function *function, const char *name,
                          const char *file, unsigned line);
/* Gives a lambda the short name of the variable that holds it, as "main::hot". With NULL or "" it
 * does nothing. */
void ftrace_function_hold(struct ftrace_source_function *function, const char *variable);
void ftrace_function_free(struct ftrace_source_function *function);

#ifdef __cplusplus
}
#endif

#endif
