#include "view/timeline.h"

#include "base/map.h"

enum { MAX_DEPTH = 1024 };
#define MAX_CELL_NS (UINT64_C(1) << 62)

struct builder {
    struct timeline timeline;
    size_t max_spans, shrink_at, kept_count;
    struct map highlighted; /* by call id */
    uint64_t *least_ns;     /* by function: its shortest highlight, which spares most look-ups */
};

static bool absorb(struct span *last, const struct span *next, uint64_t cell_ns)
{
    if ((last->start_ns ^ next->start_ns) >= cell_ns || cell_ns == 1 ||
        MAX(last->longest_ns, next->longest_ns) >= cell_ns ||
        (last->flags | next->flags) & SPAN_KEPT)
        return false;
    last->flags = SPAN_MERGED | ((last->flags | next->flags) & SPAN_MIXED) |
                  (last->function != next->function ? SPAN_MIXED : 0);
    if (next->longest_ns > last->longest_ns) {
        last->longest_ns = next->longest_ns;
        last->function = next->function;
    }
    last->end_ns = next->end_ns;
    last->calls += next->calls;
    times_add(&last->inclusive, next->inclusive);
    return true;
}

static void merge_lane(span_lane *lane, uint64_t cell_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < lane->count; i++)
        if (!count || !absorb(&lane->items[count - 1], &lane->items[i], cell_ns))
            lane->items[count++] = lane->items[i];
    lane->count = count;
    if (count && count < lane->capacity / 4)
        lane->items = memory_resize(lane->items, lane->capacity = count, sizeof *lane->items);
}

static void apply_limits(struct timeline *timeline)
{
    timeline->span_count = timeline->lane_count = 0;
    for (size_t i = 0; i < timeline->thread_count; i++) {
        thread_lanes *lanes = &timeline->threads[i];
        for (; lanes->count > timeline->depth_limit; lanes->count--)
            free(lanes->items[lanes->count - 1].items);
        for (size_t depth = 0; depth < lanes->count; depth++) {
            merge_lane(&lanes->items[depth], timeline->cell_ns);
            timeline->span_count += lanes->items[depth].count;
        }
        timeline->lane_count += lanes->count;
    }
}

void timeline_shrink(struct timeline *timeline, size_t max_spans)
{
    while (timeline->span_count > max_spans) {
        /* Merging cannot take a lane below one span. */
        if (timeline->lane_count > max_spans / 2 && timeline->depth_limit > 1)
            timeline->depth_limit /= 2;
        else if (timeline->cell_ns < MAX_CELL_NS)
            timeline->cell_ns *= 2;
        else
            return;
        apply_limits(timeline);
    }
}

static void timeline_enter(void *context, struct call *call)
{
    (void)context;
    call->user = false; /* whether a highlight lies beneath it */
}

static bool must_keep(struct builder *builder, struct call *call)
{
    bool keep = call->user || (call->flags & CALL_WHOLE &&
                               call->whole.wall >= builder->least_ns[call->function] &&
                               map_get(&builder->highlighted, call->id));
    if (keep && call->caller && builder->kept_count < builder->max_spans / 4)
        call->caller->user = true;
    return keep;
}

static uint32_t flags_of(const struct call *call)
{
    return (call->flags & CALL_CONTINUED ? SPAN_CONTINUED : 0) |
           (call->flags & CALL_SUSPENDED ? SPAN_SUSPENDED : 0) |
           (call->flags & CALL_UNFINISHED ? SPAN_UNFINISHED : 0) |
           (call->flags & CALL_UNWOUND ? SPAN_UNWOUND : 0);
}

static void timeline_leave(void *context, struct call *call)
{
    struct builder *builder = context;
    struct timeline *timeline = &builder->timeline;
    bool keep = must_keep(builder, call);
    timeline->depth = MAX(timeline->depth, call->depth + 1);
    if (call->depth >= timeline->depth_limit)
        return;
    builder->kept_count += keep;
    thread_lanes *lanes = &timeline->threads[call->thread];
    for (; lanes->count <= call->depth; timeline->lane_count++)
        *ARRAY_ADD(*lanes) = (span_lane){0};

    span_lane *lane = &lanes->items[call->depth];
    struct span span = {.start_ns = call->start_ns,
                        .end_ns = call->end_ns,
                        .longest_ns = call->end_ns - call->start_ns,
                        .calls = call->flags & CALL_COUNTS,
                        .inclusive = call->inclusive,
                        .function = call->function,
                        .flags = flags_of(call) | (keep ? SPAN_KEPT : 0)};
    if (lane->count && absorb(&lane->items[lane->count - 1], &span, timeline->cell_ns))
        return;
    *ARRAY_ADD(*lane) = span;
    if (++timeline->span_count > builder->shrink_at) {
        timeline_shrink(timeline, builder->max_spans);
        builder->shrink_at = timeline->span_count + builder->max_spans;
    }
}

struct timeline timeline_build(const struct selection *selection,
                               const struct highlights *highlights, size_t max_spans)
{
    static const struct replay_consumer consumer = {timeline_enter, timeline_leave};
    const struct trace *trace = selection->trace;
    struct builder builder = {
        .timeline = {.threads = memory_new(trace->threads.count, sizeof(thread_lanes)),
                     .thread_count = trace->threads.count,
                     .cell_ns = 1,
                     .depth_limit = MAX_DEPTH},
        .max_spans = max_spans,
        .shrink_at = max_spans,
        .least_ns = memory_new(trace->functions.count, sizeof(uint64_t))};
    for (size_t i = 0; i < trace->functions.count; i++)
        builder.least_ns[i] = UINT64_MAX;
    for (size_t i = 0; i < highlights->count; i++) {
        const struct highlight *call = &highlights->items[i];
        map_put(&builder.highlighted, call->id, true);
        builder.least_ns[call->function] =
            MIN(builder.least_ns[call->function], call->duration.wall);
    }
    selection_replay(selection, &consumer, &builder);
    timeline_shrink(&builder.timeline, max_spans);
    map_free(&builder.highlighted);
    free(builder.least_ns);
    return builder.timeline;
}

void timeline_free(struct timeline *timeline)
{
    timeline->depth_limit = 0;
    apply_limits(timeline);
    for (size_t i = 0; i < timeline->thread_count; i++)
        free(timeline->threads[i].items);
    free(timeline->threads);
}
