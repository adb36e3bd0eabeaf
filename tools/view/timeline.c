#include "view/timeline.h"

#include <string.h>

enum { MAX_DEPTH = 1024 };
#define MAX_CELL_NS (UINT64_C(1) << 62)

struct timeline timeline_begin(size_t threads)
{
    return (struct timeline){.threads = memory_new(threads, sizeof(thread_lanes)),
                             .thread_count = threads,
                             .cell_ns = 1,
                             .depth_limit = MAX_DEPTH};
}

static span_lane *lane_at(thread_lanes *lanes, size_t depth)
{
    while (lanes->count <= depth)
        *ARRAY_ADD(*lanes) = (span_lane){0};
    return &lanes->items[depth];
}

/* Not ARRAY_RESERVE, which would touch all of the new room. */
static void reserve(span_lane *lane, size_t needed)
{
    if (needed <= lane->capacity)
        return;
    lane->capacity = MAX(needed, lane->capacity * 3 / 2);
    lane->items = memory_resize(lane->items, lane->capacity, sizeof *lane->items);
}

void timeline_append(struct timeline *timeline, uint32_t thread, uint32_t depth,
                     const struct span *span)
{
    timeline->depth = MAX(timeline->depth, depth + 1);
    if (depth >= timeline->depth_limit)
        return;
    span_lane *lane = lane_at(&timeline->threads[thread], depth);
    reserve(lane, lane->count + 1);
    lane->items[lane->count++] = *span;
    timeline->span_count++;
}

size_t timeline_seek(const span_lane *lane, uint64_t ns)
{
    size_t low = 0;
    for (size_t high = lane->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (lane->items[middle].end_ns < ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The span that holds the highlight's piece: its own, or in a lane above it a caller's. */
static struct span *find_holder(const span_lane *lane, const struct highlight *call, bool is_own)
{
    for (size_t i = timeline_seek(lane, call->piece_end_ns);
         i < lane->count && lane->items[i].start_ns <= call->piece_start_ns; i++) {
        struct span *span = &lane->items[i];
        if (!(span->flags & SPAN_MERGED) && (!is_own || span->id == call->id))
            return span;
    }
    return NULL;
}

void timeline_keep(struct timeline *timeline, const struct highlights *highlights, size_t limit)
{
    FOR_EACH_LANE(lane, timeline)
    {
        for (size_t i = 0; i < lane->count; i++)
            lane->items[i].flags &= ~SPAN_KEPT;
    }
    /* The calls themselves come first, and their callers have what room is left. */
    for (int callers = 0; callers < 2; callers++) {
        for (size_t i = 0; i < highlights->count; i++) {
            const struct highlight *call = &highlights->items[i];
            const thread_lanes *lanes = &timeline->threads[call->thread];
            size_t depth = MIN(call->depth + !callers, lanes->count);
            for (; limit && depth > (callers ? 0 : call->depth); depth--) {
                struct span *span = find_holder(&lanes->items[depth - 1], call, !callers);
                if (span && !(span->flags & SPAN_KEPT)) {
                    span->flags |= SPAN_KEPT;
                    limit--;
                }
            }
        }
    }
}

void timeline_gather(struct timeline *into, struct timeline *from)
{
    into->cell_ns = MAX(into->cell_ns, from->cell_ns);
    into->depth_limit = MIN(into->depth_limit, from->depth_limit);
    into->depth = MAX(into->depth, from->depth);
    into->span_count += from->span_count;
    for (size_t thread = 0; thread < from->thread_count; thread++) {
        for (size_t depth = 0; depth < from->threads[thread].count; depth++) {
            span_lane *more = &from->threads[thread].items[depth];
            span_lane *lane = lane_at(&into->threads[thread], depth);
            reserve(lane, lane->count + more->count);
            if (more->count)
                memcpy(lane->items + lane->count, more->items, more->count * sizeof *more->items);
            lane->count += more->count;
            free(more->items);
            *more = (span_lane){0};
        }
    }
    timeline_free(from);
}

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    int order = larger_first(b->start_ns, a->start_ns);
    order = order ? order : larger_first(b->end_ns, a->end_ns);
    order = order ? order : larger_first(b->id, a->id);
    /* Two empty pieces of one call. */
    return order ? order : larger_first(b->flags & SPAN_CONTINUED, a->flags & SPAN_CONTINUED);
}

static bool rejoin(struct span *last, const struct span *next)
{
    if (!(last->flags & next->flags & SPAN_AT_SEAM) || last->id != next->id ||
        last->function != next->function || !(last->flags & SPAN_SUSPENDED))
        return false;
    last->flags = (last->flags & ~SPAN_SUSPENDED) | (next->flags & ~SPAN_CONTINUED);
    last->end_ns = next->end_ns;
    last->calls += next->calls;
    times_add(&last->inclusive, next->inclusive);
    return true;
}

void timeline_join(struct timeline *timeline)
{
    FOR_EACH_LANE(lane, timeline)
    {
        if (lane->count)
            qsort(lane->items, lane->count, sizeof *lane->items, compare_spans);
        size_t count = 0;
        for (size_t i = 0; i < lane->count; i++)
            if (!count || !rejoin(&lane->items[count - 1], &lane->items[i]))
                lane->items[count++] = lane->items[i];
        lane->count = count;
        for (struct span *span = lane->items; count--; span++) {
            span->flags &= ~SPAN_AT_SEAM;
            /* One worker's merged span can reach over another's blocks, within one cell. */
            if (count)
                span->end_ns = MIN(span->end_ns, span[1].start_ns);
        }
    }
}

/* Applies the cell and the limit of depth. Returns how many spans are at seams. */
static size_t merge_lanes(struct timeline *timeline)
{
    size_t seams = timeline->span_count = 0;
    for (size_t i = 0; i < timeline->thread_count; i++) {
        thread_lanes *lanes = &timeline->threads[i];
        for (; lanes->count > timeline->depth_limit; lanes->count--)
            free(lanes->items[lanes->count - 1].items);
    }
    FOR_EACH_LANE(lane, timeline)
    {
        size_t count = 0;
        for (size_t i = 0; i < lane->count; i++) {
            seams += (lane->items[i].flags & SPAN_AT_SEAM) != 0;
            if (!count || !span_absorb(&lane->items[count - 1], &lane->items[i], timeline->cell_ns))
                lane->items[count++] = lane->items[i];
        }
        timeline->span_count += lane->count = count;
        if (count && count < lane->capacity * 2 / 3)
            lane->items = memory_resize(lane->items, lane->capacity = count, sizeof *lane->items);
    }
    return seams;
}

void timeline_shrink(struct timeline *timeline, size_t max_spans)
{
    /* A seam costs its own span, and cuts a merged one in two. */
    while (2 * merge_lanes(timeline) + max_spans < timeline->span_count) {
        size_t lanes = 0;
        for (size_t i = 0; i < timeline->thread_count; i++)
            lanes += timeline->threads[i].count;
        /* Merging cannot take a lane below one span. */
        if (lanes > max_spans / 2 && timeline->depth_limit > 1)
            timeline->depth_limit /= 2;
        else if (timeline->cell_ns < MAX_CELL_NS)
            timeline->cell_ns *= 2;
        else
            return;
    }
}

struct timeline timeline_slice(const struct timeline *timeline, const bool *threads,
                               uint64_t from_ns, uint64_t to_ns, size_t max_spans)
{
    struct timeline slice = *timeline;
    slice.threads = memory_new(slice.thread_count, sizeof *slice.threads);
    slice.span_count = 0;
    size_t shrink_at = 2 * max_spans;
    for (uint32_t thread = 0; thread < timeline->thread_count; thread++) {
        if (threads && !threads[thread])
            continue;
        for (uint32_t depth = 0; depth < timeline->threads[thread].count; depth++) {
            const span_lane *lane = &timeline->threads[thread].items[depth];
            for (size_t i = timeline_seek(lane, from_ns);
                 i < lane->count && lane->items[i].start_ns <= to_ns; i++) {
                timeline_add(&slice, thread, depth, lane->items[i]);
                if (slice.span_count > shrink_at) {
                    timeline_shrink(&slice, max_spans);
                    shrink_at = slice.span_count + max_spans;
                }
            }
        }
    }
    timeline_shrink(&slice, max_spans);
    return slice;
}

void timeline_free(struct timeline *timeline)
{
    timeline->depth_limit = 0;
    merge_lanes(timeline);
    for (size_t i = 0; i < timeline->thread_count; i++)
        free(timeline->threads[i].items);
    free(timeline->threads);
}
