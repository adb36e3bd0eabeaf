/* Finds a trace's functions by the names that users write, as naming/rule.h reads them. */
#ifndef FTRACE_ANALYSIS_NAMES_H
#define FTRACE_ANALYSIS_NAMES_H

#include "naming/rule.h"
#include "trace/trace.h"

struct names {
    const struct trace *trace;
    ARRAY(struct name_entry) entries; /* sorted */
};

/* Ascending and distinct. free(list.items) releases it. */
typedef ARRAY(uint32_t) function_list;

struct names names_index(const struct trace *trace);
void names_free(struct names *names);

/* All that `text` fits best, whether or not they add up. */
function_list names_matches(const struct names *names, const char *text);

/* One function, or those of a sum. Fails for an unknown name, with near matches, and for an
 * ambiguous one, with the choices; `functions` is then empty. */
bool names_find_all(const struct names *names, const char *text, function_list *functions,
                    struct error *error);
/* As names_find_all(), but a sum is ambiguous too. */
bool names_find(const struct names *names, const char *text, uint32_t *function,
                struct error *error);

/* The shortest printable text for which names_find() gives `function`, quoted if a line of
 * expectations needs that. The caller frees it. */
char *names_unique(const struct names *names, uint32_t function);

/* Sets `matched` for the functions that a selector's name or glob means. False if there is none. */
bool names_select(const struct trace *trace, const char *pattern, bool *matched);

static inline struct named names_describe(const struct trace_function *function)
{
    return (struct named){function->name,
                          function->short_name,
                          function->file,
                          function->line,
                          function->kind == FUNCTION_GUEST,
                          function->kind == FUNCTION_SAMPLED};
}

/* False for a function whose calls were not counted: it was sampled or excluded. */
static inline bool function_is_counted(const struct trace_function *function)
{
    return function->kind != FUNCTION_SAMPLED && !function->excluded;
}

#endif
