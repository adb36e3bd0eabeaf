#include "view/digest.h"

#include "analysis/cache.h"
#include "view/extras.h"

/* In base64 and with the page's code, DATA_SIZE comes to under 10 MB. The functions are never cut,
 * the tree takes what they leave but for TIMELINE_SHARE, and the timeline has the rest. Values
 * and counters have EXTRAS_SHARE of the timeline's, or as much as its spans leave. */
enum {
    DATA_SIZE = 7200000,
    TIMELINE_SHARE = 2000000,
    EXTRAS_SHARE = 1500000,
    LEAST_EXTRAS = 50000
};
enum { MAX_NODES = 1000000, MIN_NODES = 50000, MAX_SPANS = 600000 };
/* A zoom replays a few hundred cells at most. With a span for this many calls, those hold a few
 * million calls. */
enum { CALLS_IN_A_SPAN = 500, MIN_ZOOMING_SPANS = 300000, MAX_ZOOMING_SPANS = 4000000 };

static void fit_tree(struct digest *digest, const struct tree *tree)
{
    for (size_t nodes = MIN(tree->count, MAX_NODES);; nodes = nodes * 3 / 4) {
        free(digest->tree.items);
        digest->tree = section_of_tree(tree, nodes, digest->row_of.items);
        if (digest->functions.count + digest->tree.count <= DATA_SIZE - TIMELINE_SHARE ||
            nodes <= MIN_NODES)
            break;
    }
}

static void fit_spans(struct digest *digest, const struct selection *selection,
                      struct timeline *timeline, size_t spans)
{
    bool has_extras = extras_exist(selection->trace);
    size_t size;
    for (;; spans = MAX(MIN(spans, timeline->span_count) * 2 / 3, DIGEST_FULL_CALLS)) {
        timeline_shrink(timeline, spans);
        free(digest->spans.items);
        digest->merges = timeline->cell_ns > 1;
        digest->spans = section_of_spans(timeline, digest->row_of.items, (struct bytes){0});
        size = digest->functions.count + digest->tree.count + digest->spans.count;
        if (size + (has_extras ? EXTRAS_SHARE : 0) <= DATA_SIZE || spans <= DIGEST_FULL_CALLS)
            break;
    }
    if (!has_extras)
        return;
    size_t room = DATA_SIZE - MIN(size, DATA_SIZE - LEAST_EXTRAS);
    free(digest->spans.items);
    digest->spans = section_of_spans(timeline, digest->row_of.items,
                                     extras_pack(selection, timeline, room, false));
}

static struct digest digest_build(const struct selection *selection, bool for_zooming)
{
    const struct trace *trace = selection->trace;
    size_t fine = MIN(MAX(trace->calls / CALLS_IN_A_SPAN, MIN_ZOOMING_SPANS), MAX_ZOOMING_SPANS);
    struct survey survey = survey_build(selection, for_zooming ? fine : MAX_SPANS);
    struct digest digest = {.timeline = survey.timeline, .stretches = survey.stretches};
    for (uint32_t i = 0, rows = 0; i < trace->functions.count; i++)
        *ARRAY_ADD(digest.row_of) = survey.functions[i].ran ? rows++ : NO_ROW;
    digest.functions = section_of_functions(trace, &survey, digest.row_of.items);
    fit_tree(&digest, &survey.tree);
    survey_free(&survey);

    if (for_zooming) {
        struct timeline copy =
            timeline_slice(&digest.timeline, NULL, 0, UINT64_MAX, DIGEST_FULL_CALLS);
        fit_spans(&digest, selection, &copy, DIGEST_FULL_CALLS);
        timeline_free(&copy);
    } else {
        fit_spans(&digest, selection, &digest.timeline, MAX_SPANS);
        timeline_free(&digest.timeline);
        digest.timeline = timeline_begin(0);
        digest.stretches.count = 0;
    }
    return digest;
}

static void move_digest(struct cache *cache, struct digest *digest)
{
    CACHE_ARRAY(cache, digest->row_of);
    CACHE_ARRAY(cache, digest->functions);
    CACHE_ARRAY(cache, digest->tree);
    CACHE_ARRAY(cache, digest->spans);
    CACHE_ARRAY(cache, digest->stretches);
    cache_move(cache, &digest->merges, sizeof digest->merges);
    struct timeline *timeline = &digest->timeline;
    cache_move(cache, timeline, sizeof *timeline);
    timeline->threads =
        cache_move_items(cache, timeline->threads, timeline->thread_count, sizeof(thread_lanes));
    for (size_t i = 0; i < timeline->thread_count; i++) {
        thread_lanes *lanes = &timeline->threads[i];
        CACHE_ARRAY(cache, *lanes);
        for (size_t depth = 0; depth < lanes->count; depth++)
            CACHE_ARRAY(cache, lanes->items[depth]);
    }
}

struct digest digest_get(const struct selection *selection, bool for_zooming)
{
    struct digest digest = {0};
    struct cache cache = cache_open(selection, for_zooming ? "served page" : "page");
    if (!cache_begin_reading(&cache)) {
        digest = digest_build(selection, for_zooming);
        cache_begin_writing(&cache);
    }
    move_digest(&cache, &digest);
    cache_close(&cache);
    return digest;
}

void digest_free(struct digest *digest)
{
    free(digest->row_of.items);
    free(digest->functions.items);
    free(digest->tree.items);
    free(digest->spans.items);
    timeline_free(&digest->timeline);
    free(digest->stretches.items);
}
