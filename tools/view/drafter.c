#include "view/drafter.h"

struct drafter drafter_begin(const struct trace *trace, size_t max_spans, bool finds_highlights)
{
    return (struct drafter){
        timeline_begin(trace->threads.count), numbering_begin(trace->functions.count),
        contest_begin(finds_highlights ? trace->functions.count : 0), max_spans, max_spans};
}

/* Calls that have lost their place among the slowest may now be merged. */
void drafter_shrink(struct drafter *drafter)
{
    struct highlights highlights = contest_winners(&drafter->contest);
    timeline_keep(&drafter->timeline, &highlights, drafter->max_spans / 4);
    free(highlights.items);
    timeline_shrink(&drafter->timeline, drafter->max_spans);
    size_t count = drafter->timeline.span_count;
    drafter->shrink_at = count + MAX(count, drafter->max_spans) / 4;
}
