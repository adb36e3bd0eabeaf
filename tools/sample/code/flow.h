/* Which inlined functions are open at each instruction of a machine function, as its sites show.
 * This stands in for debug information. Descriptors go by their numbers. */
#ifndef FTRACE_SAMPLE_CODE_FLOW_H
#define FTRACE_SAMPLE_CODE_FLOW_H

#include "sample/code/contents.h"

/* A stack of open functions. Nest 0 is the empty one. */
struct nest {
    uint32_t descriptor, outer;
};

struct flow {
    uint32_t root; /* the function that the sites say this is, or 0 */
    bool is_part;  /* it ends a call that began in its caller */
    ARRAY(struct nest) nests;
    ARRAY(struct flow_span) spans;
};

struct flow *flow_read(const struct contents *contents, const struct symbol *symbol);
uint32_t flow_nest(const struct flow *flow, uint64_t address);
void flow_free(struct flow *flow);

#endif
