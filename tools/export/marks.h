/* What a timeline's viewer must be told about a slice that is not simply one whole call. */
#ifndef FTRACE_EXPORT_MARKS_H
#define FTRACE_EXPORT_MARKS_H

#include "analysis/untimed.h"
#include "base/bytes.h"

/* At leave: the name of an argument to set to true, or NULL. A slice that is neither "continued"
 * nor in the category "sampled" stands for exactly one call. */
static inline const char *mark_of(const struct call *call)
{
    if (!(call->flags & CALL_COUNTS))
        return "continued";
    if (call->flags & CALL_UNFINISHED)
        return "unfinished";
    return call->flags & CALL_UNWOUND ? "unwound" : NULL;
}

/* Visits a call's values, the result last, each as a name and a text. A name that a slice could
 * also have from the exporter gains "args." in front. */
void marks_visit_values(const struct trace *trace, struct call_values values,
                        void (*visit)(void *context, const char *name, const char *text),
                        void *context);

static inline bool marks_count_is_estimated(const struct untimed *untimed, uint32_t function)
{
    return untimed->is_unknown && untimed->is_unknown[function];
}

/* Where a timeline puts a thread's totals. */
static inline uint64_t marks_thread_end(const struct selection *selection, uint32_t thread)
{
    return MIN(MAX(selection->trace->threads.items[thread].end_ns, selection->options.from_ns),
               selection_end_ns(selection));
}

/* A timeline has no slices for the calls that were counted and not timed. These are their totals,
 * by thread and then function. untimed_free() releases them. */
struct untimed marks_untimed(const struct selection *selection);

#endif
