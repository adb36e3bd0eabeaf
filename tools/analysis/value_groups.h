/* Numbers the distinct values that calls have under one name. */
#ifndef FTRACE_ANALYSIS_VALUE_GROUPS_H
#define FTRACE_ANALYSIS_VALUE_GROUPS_H

#include "base/map.h"
#include "trace/trace.h"

/* Zero is empty. Group 0 is for the calls without the value, and group n has values[n - 1]. */
struct value_groups {
    ARRAY(struct value) values; /* with their own texts */
    struct map by_hash;
};

/* `value` may be NULL. */
uint32_t value_groups_add(struct value_groups *groups, const struct value *value);

static inline const struct value *value_groups_at(const struct value_groups *groups, uint32_t group)
{
    return group ? &groups->values.items[group - 1] : NULL;
}

/* For sorting: no value, then numbers, then texts. */
int value_groups_compare(const struct trace *trace, const struct value *a, const struct value *b);
void value_groups_free(struct value_groups *groups);

#endif
