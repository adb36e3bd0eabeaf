/* The functions that the plugin described in one file, found by what a symbol or debug information
 * says of them. A number here is an index + 1, and 0 is none. */
#ifndef FTRACE_SAMPLE_CODE_DESCRIPTORS_H
#define FTRACE_SAMPLE_CODE_DESCRIPTORS_H

#include "base/map.h"
#include "sample/code/code.h"

struct descriptor {
    struct trace_function function;
    uint32_t next_with_name, next_with_line;
};

/* Zero is empty. */
struct descriptors {
    ARRAY(struct descriptor) all;
    struct map by_name, by_line; /* the first of a chain */
};

/* What is known of a function. */
struct descriptor_query {
    const char *name;              /* demangled */
    const char *identifier, *file; /* or NULL */
    uint32_t line;
    /* Chooses among equals, as the instances of a template may be: the least wins. */
    uint64_t (*distance)(const void *context, uint32_t number);
    const void *context;
};

/* Its strings must outlive the table. */
void descriptors_add(struct descriptors *descriptors, const struct trace_function *function);
uint32_t descriptors_find(const struct descriptors *descriptors,
                          const struct descriptor_query *query);
void descriptors_free(struct descriptors *descriptors);

#endif
