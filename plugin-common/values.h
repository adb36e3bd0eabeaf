/* Parameters and results, described the same way for every compiler. */
#ifndef FTRACE_PLUGIN_VALUES_H
#define FTRACE_PLUGIN_VALUES_H

#include <stddef.h>

#include "function.h"
#include "hook_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FTRACE_NO_VALUES "option 'args' works only for Linux targets: remove it from this build"

/* What a struct ftrace_value says. All zero is a parameter that is not kept. */
struct ftrace_source_value {
    const char *name; /* "" if the source gives none */
    enum ftrace_value_role role;
    enum ftrace_value_form form;
    unsigned size;
    bool is_indirect;
    struct ftrace_enumerator *enumerators;
    size_t enumerator_count;
    char state[FTRACE_SYMBOL_SIZE]; /* its address, which ftrace_values_text() chooses */
};

/* `name` must last until ftrace_values_text(). A signed `number` is extended. */
void ftrace_value_add_enumerator(struct ftrace_source_value *value, const char *name,
                                 uint64_t number);

/* Sets the form and size if `name`, with its inline namespaces and without default arguments, is a
 * string class whose layout is known, as "std::__cxx11::basic_string<char>". An object that owns
 * its text is always indirect. */
void ftrace_value_set_class(struct ftrace_source_value *value, const char *name);

/* Top-level asm for a function's values, harmless when repeated in a unit; the caller frees it.
 * `values` has every parameter in order, kept or not. It also frees their enumerators. */
char *ftrace_values_text(const char *descriptor, struct ftrace_source_value *values, size_t count);

static inline struct ftrace_source_value ftrace_coroutine_value(void)
{
    return (struct ftrace_source_value){FTRACE_COROUTINE_VALUE,
                                        FTRACE_ROLE_COROUTINE,
                                        FTRACE_FORM_POINTER,
                                        sizeof(uint64_t),
                                        false,
                                        NULL,
                                        0,
                                        ""};
}

static inline bool ftrace_value_reads_memory(const struct ftrace_source_value *value)
{
    return value->is_indirect || value->form >= FTRACE_FORM_C_STRING;
}

#ifdef __cplusplus
}
#endif

#endif
