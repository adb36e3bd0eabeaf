/* What follows the spans in their section if the program gave any: its calls' values, and its
 * counters. page/values.js reads it. */
#ifndef FTRACE_VIEW_EXTRAS_H
#define FTRACE_VIEW_EXTRAS_H

#include "view/pack.h"
#include "view/timeline.h"

static inline bool extras_exist(const struct trace *trace)
{
    return trace->has_values || trace->has_waits || trace->has_counters;
}

/* Not compressed, and empty if there are none. Compressed they take about `room` bytes at most: the
 * slowest calls keep their values, and counters their extremes. With `is_urgent`, a timeline of
 * millions of calls gets only the values that take no reading. The selection's window is the
 * counters'. */
struct bytes extras_pack(const struct selection *selection, const struct timeline *timeline,
                         size_t room, bool is_urgent);

#endif
