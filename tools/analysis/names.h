/* How users name one function: "parse", "ns::parse" or "ns::parse(char const*)", with "file.c:" or
 * "file.c:12:" in front where that is needed. */
#ifndef FTRACE_ANALYSIS_NAMES_H
#define FTRACE_ANALYSIS_NAMES_H

#include "trace/trace.h"

struct names {
    const struct trace *trace;
    struct spelling *spellings; /* sorted */
    size_t count;
};

struct names names_index(const struct trace *trace);
void names_free(struct names *names);

/* Fails for an unknown name, with near matches, and for an ambiguous one, with the choices. */
bool names_find(const struct names *names, const char *text, uint32_t *function,
                struct error *error);

/* Whether `text` names one function or more. */
bool names_has(const struct names *names, const char *text);

/* The shortest printable text for which names_find() gives `function`. The caller frees it. */
char *names_unique(const struct names *names, uint32_t function);

/* False for a function whose calls were not counted: it was sampled or excluded. */
static inline bool function_is_counted(const struct trace_function *function)
{
    return function->kind != FUNCTION_SAMPLED && !function->excluded;
}

#endif
