#include "view/sections.h"

#include <string.h>

#include "analysis/describe.h"
#include "analysis/shorten.h"
#include "base/map.h"
#include "base/text.h"

/* Browsers limit how tall an element can be. */
enum { MAX_TREE_DEPTH = 100000 };
enum { MAX_LAST_FRAMES = 200, LABEL_COLUMNS = 48 };

#define PACK_SPREAD(spread) \
    (spread).count > 0, (spread).median, (spread).p99, (spread).max, (spread).usual

/* A text that only repeats the name is left empty. */
static void add_function_texts(struct bytes *section, const struct trace_function *function)
{
    char *name = text_printable(function->name), *label = shorten_name(name, LABEL_COLUMNS);
    bytes_add_text(section, name);
    bytes_add_text(section, strcmp(label, name) != 0 ? label : "");
    free(name);
    free(label);
    pack_text(section,
              strcmp(function->short_name, function->name) != 0 ? function->short_name : "");
    pack_text(section, *function->file ? function->file : function->module);
}

struct bytes section_of_functions(const struct trace *trace, const struct survey *survey,
                                  const uint32_t *row_of)
{
    struct bytes section = {0};
    struct pack_table functions = {0}, edges = {0}, slowest = {0};
    for (size_t i = 0; i < trace->functions.count; i++) {
        const struct trace_function *function = &trace->functions.items[i];
        const struct figures *figures = &survey->functions[i];
        if (row_of[i] != NO_ROW)
            PACK_ROW(&functions, function->kind, function_is_zone(function), function->line,
                     figures->is_estimated,
                     figures->has_unknown_calls || function->kind == FUNCTION_SAMPLED,
                     figures->calls, PACK_TIMES(figures->inclusive), PACK_TIMES(figures->exclusive),
                     PACK_SPREAD(figures->spread[TIME_WALL]),
                     PACK_SPREAD(figures->spread[TIME_CPU]));
    }
    pack_table(&section, &functions);
    for (size_t i = 0; i < trace->functions.count; i++)
        if (row_of[i] != NO_ROW)
            add_function_texts(&section, &trace->functions.items[i]);

    for (const struct edge *edge = survey->edges.items; edges.rows < survey->edges.count; edge++)
        PACK_ROW(&edges, edge->caller == NO_FUNCTION ? 0 : row_of[edge->caller] + 1,
                 row_of[edge->callee], edge->is_estimated, edge->calls,
                 PACK_TIMES(edge->inclusive));
    pack_table(&section, &edges);
    for (const struct highlight *call = survey->highlights.items;
         slowest.rows < survey->highlights.count; call++)
        PACK_ROW(&slowest, row_of[call->function], call->thread, call->depth, call->start_ns,
                 pack_near(call->piece_start_ns, call->start_ns),
                 call->piece_end_ns - call->piece_start_ns, PACK_TIMES(call->duration));
    pack_table(&section, &slowest);
    pack_compress(&section);
    return section;
}

static uint64_t weight_of(const struct tree_node *node)
{
    return MAX(node->inclusive.wall, node->inclusive.cpu);
}

static int compare_weights(const void *left, const void *right)
{
    return larger_first(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* By node: whether it is among the heaviest. A kept one's parent is kept. */
static bool *heaviest(const struct tree *tree, size_t max_nodes)
{
    const struct tree_node *items = tree->items;
    uint64_t least = 0;
    size_t ties = SIZE_MAX; /* how many of just that weight there is room for */
    if (tree->count > max_nodes) {
        uint64_t *weights = memory_new(tree->count, sizeof *weights);
        for (size_t i = 0; i < tree->count; i++)
            weights[i] = items[i].depth <= MAX_TREE_DEPTH ? weight_of(&items[i]) : 0;
        qsort(weights, tree->count, sizeof *weights, compare_weights);
        least = weights[max_nodes - 1];
        for (ties = 0; ties < max_nodes && weights[max_nodes - 1 - ties] == least;)
            ties++;
        free(weights);
    }
    bool *kept = memory_new(tree->count, sizeof *kept);
    kept[0] = true;
    for (size_t i = 1; i < tree->count; i++) {
        kept[i] = kept[items[i].parent] && items[i].depth <= MAX_TREE_DEPTH &&
                  (weight_of(&items[i]) > least || (weight_of(&items[i]) == least && ties));
        ties -= kept[i] && weight_of(&items[i]) == least;
    }
    return kept;
}

struct bytes section_of_tree(const struct tree *tree, size_t max_nodes, const uint32_t *row_of)
{
    bool *kept = heaviest(tree, max_nodes);
    struct pack_table table = {0};
    uint32_t at = 0, next_depth = 0;
    do {
        if (!kept[at])
            continue;
        const struct tree_node *node = &tree->items[at];
        struct times merged = {0};
        for (uint32_t child = node->first_child; child; child = tree->items[child].next_sibling)
            if (!kept[child])
                times_add(&merged, tree->items[child].inclusive);
        PACK_ROW(&table, next_depth - node->depth, at ? row_of[node->function] : 0,
                 node->is_estimated, node->calls,
                 PACK_TIMES(at ? node->exclusive : (struct times){0}), PACK_TIMES(merged));
        next_depth = node->depth + 1;
    } while ((at = tree_next(tree, at, kept[at])));
    free(kept);

    struct bytes section = {0};
    bytes_add_number(&section, tree->count - table.rows);
    pack_table(&section, &table);
    pack_compress(&section);
    return section;
}

/* `ordinals` has the last of each function, from which the next is usually one step. */
static void add_lane(struct pack_table *spans, const span_lane *lane, const uint32_t *row_of,
                     struct map *ordinals)
{
    uint64_t last_ns = 0;
    for (size_t i = 0; i < lane->count; i++) {
        const struct span *span = &lane->items[i];
        uint64_t ordinal = 0;
        if (span->ordinal) {
            ordinal = 1 + pack_near(span->ordinal, map_get(ordinals, span->function));
            map_put(ordinals, span->function, span->ordinal);
        }
        PACK_ROW(spans, pack_near(span->start_ns, last_ns), span->end_ns - span->start_ns,
                 row_of[span->function], span->flags & ~SPAN_KEPT, span->calls, ordinal,
                 PACK_TIMES(span->inclusive));
        last_ns = span->end_ns;
    }
}

struct bytes section_of_spans(const struct timeline *timeline, const uint32_t *row_of,
                              struct bytes extras)
{
    struct bytes section = {0};
    bytes_add_number(&section, timeline->cell_ns);
    bytes_add_number(&section, timeline->depth_limit);
    bytes_add_number(&section, timeline->depth);

    struct pack_table threads = {0}, lanes = {0}, spans = {0};
    struct map ordinals = {0};
    for (size_t i = 0; i < timeline->thread_count; i++)
        PACK_ROW(&threads, timeline->threads[i].count);
    FOR_EACH_LANE(lane, timeline)
    {
        PACK_ROW(&lanes, lane->count);
        add_lane(&spans, lane, row_of, &ordinals);
    }
    map_free(&ordinals);
    pack_table(&section, &threads);
    pack_table(&section, &lanes);
    pack_table(&section, &spans);
    bytes_add(&section, extras.items, extras.count);
    free(extras.items);
    pack_compress(&section);
    return section;
}

/* Returns how many frames it added: the innermost that have a row. */
static size_t add_last_frames(struct pack_table *frames, const struct trace_thread *thread,
                              const uint32_t *row_of)
{
    size_t added = 0;
    for (size_t i = thread->open_at_end.count; i-- && added < MAX_LAST_FRAMES;) {
        if (row_of[thread->open_at_end.items[i]] != NO_ROW) {
            PACK_ROW(frames, row_of[thread->open_at_end.items[i]]);
            added++;
        }
    }
    return added;
}

struct bytes section_of_threads(const struct selection *selection, const uint32_t *row_of)
{
    const struct trace *trace = selection->trace;
    struct bytes section = {0};
    struct pack_table threads = {0}, frames = {0};
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        const struct trace_process *process = &trace->processes.items[thread->process];
        bool is_shown =
            selection->options.threads[i] && thread->end_ns <= selection_end_ns(selection);
        PACK_ROW(&threads, process->file, thread->process, process->pid, thread->tid,
                 thread->start_ns, thread->end_ns, is_shown ? thread->open_at_end.count : 0,
                 is_shown ? add_last_frames(&frames, thread, row_of) : 0, process->ending.how,
                 MAX(process->ending.status, 0), MAX(-process->ending.status, 0), thread->silent_ns,
                 thread->blocked_ns);
    }
    pack_table(&section, &threads);
    for (size_t i = 0; i < trace->threads.count; i++) {
        pack_text(&section, trace->threads.items[i].name);
        char *process = describe_process(trace, trace->threads.items[i].process);
        pack_text(&section, process);
        free(process);
    }
    pack_table(&section, &frames);
    pack_compress(&section);
    return section;
}
