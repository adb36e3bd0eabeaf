/* A wide window is cut from the digest's timeline. A narrow one is replayed, with a margin of one
 * of that timeline's cells: so a call that the replay clips is long enough to be whole there. */
#include "view/zoom.h"

#include "view/drafter.h"
#include "view/extras.h"

enum { MAX_SPANS = 60000, MIN_CELLS = 320, EXTRAS_SIZE = 600000 };

struct zoomer {
    struct drafter drafter;
    uint64_t from_ns, to_ns;
    char padding[CACHE_LINE];
};

static void zoom_enter(void *context, struct call *call)
{
    drafter_enter(&((struct zoomer *)context)->drafter, call, 0);
}

static void zoom_leave(void *context, struct call *call)
{
    struct zoomer *zoomer = context;
    if ((call->end_ns >= zoomer->from_ns && call->start_ns <= zoomer->to_ns) ||
        call->flags & CALL_AT_SEAM)
        drafter_leave(&zoomer->drafter, call);
}

static void restore(struct span *clipped, const span_lane *whole)
{
    clipped->ordinal = 0;
    for (size_t i = timeline_seek(whole, clipped->end_ns);
         i < whole->count && whole->items[i].start_ns <= clipped->start_ns; i++)
        if (!(whole->items[i].flags & SPAN_MERGED) && whole->items[i].id == clipped->id)
            *clipped = whole->items[i];
}

static void restore_clipped(const thread_lanes *lanes, const thread_lanes *whole,
                            const struct replay_options *window)
{
    for (size_t depth = 0; depth < MIN(lanes->count, whole->count); depth++) {
        for (size_t i = 0; i < lanes->items[depth].count; i++) {
            struct span *span = &lanes->items[depth].items[i];
            if (!(span->flags & SPAN_MERGED) &&
                ((window->from_ns && span->start_ns <= window->from_ns) ||
                 span->end_ns >= window->to_ns))
                restore(span, &whole->items[depth]);
        }
    }
}

static struct selection window_around(const struct selection *selection,
                                      const struct digest *digest, uint32_t thread,
                                      uint64_t from_ns, uint64_t to_ns)
{
    uint64_t margin = digest->timeline.cell_ns + selection->min_duration_ns;
    struct selection window = *selection;
    window.options.progress = NULL;
    window.options.from_ns =
        MAX(numbering_start_ns(&digest->stretches, thread, from_ns - MIN(from_ns, margin)),
            selection->options.from_ns);
    window.options.to_ns = to_ns + margin;
    if (selection->options.to_ns)
        window.options.to_ns = MIN(window.options.to_ns, selection->options.to_ns);
    return window;
}

static struct timeline replay_thread(const struct selection *selection, const struct digest *digest,
                                     uint32_t thread, uint64_t from_ns, uint64_t to_ns)
{
    static const struct replay_consumer consumer = {.enter = zoom_enter, .leave = zoom_leave};
    const struct trace *trace = selection->trace;
    struct selection window = window_around(selection, digest, thread, from_ns, to_ns);
    bool *only = memory_new(trace->threads.count, sizeof *only);
    only[thread] = true;
    window.options.threads = only;
    size_t workers = selection_workers(&window);
    struct zoomer *zoomers = memory_new(workers, sizeof *zoomers);
    for (size_t i = 0; i < workers; i++)
        zoomers[i] =
            (struct zoomer){drafter_begin(trace, MAX_SPANS, false), from_ns, .to_ns = to_ns};
    if (window.options.from_ns < window.options.to_ns)
        selection_replay_parallel(&window, &consumer, zoomers, sizeof *zoomers, workers);

    struct timeline all = timeline_begin(trace->threads.count);
    struct stretches partial = {0};
    for (size_t i = 0; i < workers; i++) {
        timeline_gather(&all, &zoomers[i].drafter.timeline);
        numbering_gather(&partial, &zoomers[i].drafter.numbering);
        contest_free(&zoomers[i].drafter.contest);
    }
    timeline_join(&all);
    struct timeline timeline = timeline_slice(&all, only, from_ns, to_ns, MAX_SPANS);
    numbering_apply(&digest->stretches, &timeline);
    restore_clipped(&timeline.threads[thread], &digest->timeline.threads[thread], &window.options);
    timeline_free(&all);
    free(partial.items);
    free(zoomers);
    free(only);
    return timeline;
}

static struct timeline replay_window(const struct selection *selection, const struct digest *digest,
                                     const bool *threads, uint64_t from_ns, uint64_t to_ns)
{
    struct timeline timeline = timeline_begin(digest->timeline.thread_count);
    for (uint32_t thread = 0; thread < timeline.thread_count; thread++) {
        const thread_lanes *lanes = &digest->timeline.threads[thread];
        size_t root = lanes->count ? timeline_seek(lanes->items, from_ns) : 0;
        if (!threads[thread] || !lanes->count || root == lanes->items->count)
            continue;
        struct timeline more = replay_thread(selection, digest, thread, from_ns, to_ns);
        timeline_gather(&timeline, &more);
        timeline_shrink(&timeline, MAX_SPANS);
    }
    return timeline;
}

struct bytes zoom_section(const struct selection *selection, const struct digest *digest,
                          const bool *threads, uint64_t from_ns, uint64_t to_ns)
{
    const struct timeline *stored = &digest->timeline;
    struct timeline timeline =
        stored->cell_ns == 1 || (to_ns - from_ns) / stored->cell_ns >= MIN_CELLS
            ? timeline_slice(stored, threads, from_ns, to_ns, MAX_SPANS)
            : replay_window(selection, digest, threads, from_ns, to_ns);
    struct selection window = *selection;
    window.options.from_ns = MAX(from_ns, selection->options.from_ns);
    window.options.to_ns = MIN(MAX(to_ns, 1), selection_end_ns(selection));
    struct bytes section = section_of_spans(&timeline, digest->row_of.items,
                                            extras_pack(&window, &timeline, EXTRAS_SIZE, true));
    timeline_free(&timeline);
    return section;
}
