#include "analysis/lines.h"

#include <string.h>

#include "base/map.h"

/* Until the rows are scaled, `ns` is the weight of their samples. */
struct gatherer {
    const struct selection *selection;
    struct lines lines;
    struct map index; /* 1 + the row, by function and line; the same line of another file follows */
    uint64_t *weights; /* by function */
};

static struct line_row *find_row(struct gatherer *gatherer, uint32_t function, const char *file,
                                 uint32_t line)
{
    for (uint64_t key = (uint64_t)line << 32 | function;; key += (uint64_t)1 << 24) {
        uint64_t found = map_get(&gatherer->index, key);
        if (!found) {
            *ARRAY_ADD(gatherer->lines) = (struct line_row){function, line, .file = file};
            map_put(&gatherer->index, key, found = gatherer->lines.count);
        }
        struct line_row *row = &gatherer->lines.items[found - 1];
        if (row->function == function && row->line == line && row->file == file)
            return row;
    }
}

/* The line is the innermost frame's, so a caller that takes a hidden function's time gets none. */
static void add_sample(void *context, const struct sample *sample)
{
    struct gatherer *gatherer = context;
    const struct selection *selection = gatherer->selection;
    const bool *framed = selection->options.functions;
    size_t depth = sample->depth;
    while (depth && framed && !framed[sample->frames[depth - 1].function])
        depth--;
    if (!depth)
        return;
    uint32_t function = sample->frames[depth - 1].function;
    uint32_t line = depth == sample->depth ? sample->line : 0;
    const char *file = line ? sample->file : selection->trace->functions.items[function].file;
    struct line_row *row = find_row(gatherer, function, file, line);
    row->samples++;
    row->ns += sample->weight_ns;
    gatherer->weights[function] += sample->weight_ns;
}

static int compare_rows(const void *left, const void *right)
{
    const struct line_row *a = left, *b = right;
    int order = larger_first(a->ns, b->ns);
    order = order ? order : larger_first(b->function, a->function);
    order = order ? order : larger_first(b->line, a->line);
    return order ? order : strcmp(a->file, b->file);
}

/* Shares out each function's time by weight, and drops the rows that get none. */
static void scale(struct gatherer *gatherer, const struct profile *profile)
{
    const struct trace *trace = gatherer->selection->trace;
    struct own {
        uint64_t ns, left_ns;
    } *owns = memory_new(trace->functions.count, sizeof *owns);
    for (size_t i = 0; i < profile->rows.count; i++) {
        uint32_t function = profile->rows.items[i].function;
        owns[function].ns = owns[function].left_ns = profile->rows.items[i].exclusive.cpu;
        if (!gatherer->weights[function])
            find_row(gatherer, function, trace->functions.items[function].file, 0)->ns =
                gatherer->weights[function] = 1;
    }
    struct lines *lines = &gatherer->lines;
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        struct line_row row = lines->items[i];
        struct own *own = &owns[row.function];
        uint64_t *weight_left = &gatherer->weights[row.function], weight = row.ns;
        row.ns = (uint64_t)((unsigned __int128)own->left_ns * weight / MAX(*weight_left, 1));
        row.function_ns = own->ns;
        own->left_ns -= row.ns;
        *weight_left -= weight;
        if (row.ns)
            lines->items[kept++] = row;
    }
    lines->count = kept;
    free(owns);
}

bool lines_build(struct lines *lines, const struct selection *selection,
                 const struct profile *profile, struct error *error)
{
    const struct replay_options *options = &selection->options;
    if (!selection->trace->has_samples)
        return fail(error, "the trace has no samples, and only they know lines. Record it with "
                           "`ftrace profile` or `ftrace record --sample`, and build with -g.");
    if (selection_picks_calls(selection) || options->max_depth || selection->min_duration_ns)
        return fail(error,
                    "--by line cannot follow --under, --where, --depth or --min-duration. Pick "
                    "functions with --function or --file.");
    struct gatherer gatherer = {
        selection, .weights = memory_new(selection->trace->functions.count, sizeof(uint64_t))};
    trace_visit_samples(selection->trace, options->threads, options->from_ns,
                        options->to_ns ? options->to_ns : UINT64_MAX, add_sample, &gatherer);
    scale(&gatherer, profile);
    map_free(&gatherer.index);
    free(gatherer.weights);

    *lines = gatherer.lines;
    /* The C library's lines are no answer if the traced code has none. */
    bool has_samples[FUNCTION_KINDS] = {0}, has_lines[FUNCTION_KINDS] = {0};
    for (const struct line_row *row = lines->items; row < lines->items + lines->count; row++) {
        enum function_kind kind = selection->trace->functions.items[row->function].kind;
        has_samples[kind] |= row->samples != 0;
        has_lines[kind] |= row->line != 0;
    }
    enum function_kind kind = has_samples[FUNCTION_NATIVE] ? FUNCTION_NATIVE : FUNCTION_SAMPLED;
    if (has_lines[kind]) {
        qsort(lines->items, lines->count, sizeof *lines->items, compare_rows);
        return true;
    }
    free(lines->items);
    return fail(error, has_samples[kind]
                           ? "the samples have no source lines: the program had no debug "
                             "information. Build it with -g, and record it again."
                           : "no sample fell in the selected code, so it has no lines. "
                             "Record a longer run, or widen the selectors.");
}
