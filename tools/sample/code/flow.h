/* Which inlined functions are open at each instruction of a machine function, as its sites show.
 * This stands in for debug information, and says which samples are the sites' own.
 * Descriptors go by their numbers. */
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
    struct map near_sites; /* by address: a flow_blame's, times 2, plus `is_overhead` */
};

/* A processor stops just after a slow instruction. So a sample that follows a counter is the
 * counter's, and one at a site would, with no site there, have been at the next instruction. */
struct flow_blame {
    uint64_t address;
    bool is_overhead;
};

struct flow *flow_read(const struct contents *contents, const struct symbol *symbol);
uint32_t flow_nest(const struct flow *flow, uint64_t address);
struct flow_blame flow_blame(const struct flow *flow, uint64_t address);
void flow_free(struct flow *flow);

#endif
