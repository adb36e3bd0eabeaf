/* Named, typed values: the parameters, results and marks of calls, and counters. */
#ifndef FTRACE_TRACE_VALUE_H
#define FTRACE_TRACE_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The file holds these numbers. */
enum key_role { KEY_PARAMETER, KEY_RESULT, KEY_MARK, KEY_COUNTER, KEY_WAIT, KEY_ROLES };
enum key_type { KEY_SIGNED, KEY_UNSIGNED, KEY_BOOL, KEY_FLOAT, KEY_DOUBLE, KEY_POINTER, KEY_TYPES };

struct trace_enumerator {
    uint64_t bits;
    const char *name;
};

/* What a value is called, and how its bits read. Functions share a key if all of that is equal. */
struct trace_key {
    const char *name;
    enum key_role role;
    enum key_type type;
    const struct trace_enumerator *enumerators; /* in a table: in order of bits */
    size_t enumerator_count;
    /* In a table: the first key with this name that is also a result, or also a counter, or also
     * neither. A call has one value in each such slot. */
    uint32_t slot;
};

struct value {
    uint32_t key; /* index into trace.keys */
    bool is_cut;  /* the text went on */
    uint64_t bits;
    const char *text; /* in place of `bits`, or NULL */
};

/* A call's values, in the order in which their names came. The result is not among `items`. */
struct call_values {
    const struct value *items;
    size_t count;
    const struct value *result; /* or NULL */
    const char *wait;           /* what its own code was seen to be blocked in, or NULL */
};

#endif
