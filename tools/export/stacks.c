#include "export/stacks.h"

#include <string.h>

#include "analysis/profile.h"
#include "base/text.h"

enum { KEPT_DEPTH = 256, SPARE_FRAMES = 2000000, FOLDING_FRAMES = 50000000 };

static struct tree tree_of_counts(const struct selection *selection)
{
    struct profile profile = profile_build(selection, GROUP_NONE);
    struct tree tree = {0};
    *ARRAY_ADD(tree) = (struct tree_node){.function = NO_FUNCTION};
    for (size_t i = 0; i < profile.rows.count; i++) {
        const struct profile_row *row = &profile.rows.items[i];
        uint32_t previous = i;
        *ARRAY_ADD(tree) = (struct tree_node){
            .function = row->function, .next_sibling = previous, .depth = 1, .calls = row->calls};
        tree.items[0].first_child = i + 1;
    }
    profile_free(&profile);
    return tree;
}

owned_texts stacks_labels(const struct trace *trace)
{
    owned_texts labels = describe_functions(trace, KEY_NAME);
    *ARRAY_ADD(labels) = memory_format("(frames left out)");
    return labels;
}

static uint64_t count_frames(const struct tree *tree)
{
    uint64_t frames = 0;
    for (size_t i = 0; i < tree->count; i++)
        frames += tree->items[i].depth;
    return frames;
}

static uint64_t allowed_frames(const struct tree *tree)
{
    return SPARE_FRAMES + (uint64_t)KEPT_DEPTH * tree->count;
}

struct stacks stacks_build(const struct export_job *job)
{
    if (job->selection->trace->counts_only)
        return (struct stacks){tree_of_counts(job->selection), false};
    struct tree tree = tree_build(job->selection, job->fold_recursion);
    uint64_t frames = count_frames(&tree);
    if (!job->fold_recursion && frames > MIN(allowed_frames(&tree), FOLDING_FRAMES)) {
        job->warn("the stacks would take %s frames, so recursion is folded.\n"
                  "Each function's calls and own time stay exact. --depth N cuts stacks instead.",
                  text_count(frames).text);
        free(tree.items);
        tree = tree_build(job->selection, true);
        frames = count_frames(&tree);
    }
    bool is_cut = frames > allowed_frames(&tree);
    if (is_cut)
        job->warn(
            "stacks of more than %d functions lose their middles, to save most of %s frames.\n"
            "Each function's calls and own time stay exact.",
            KEPT_DEPTH, text_count(frames).text);
    return (struct stacks){tree, is_cut};
}

void stacks_visit(struct stacks stacks, const struct trace *trace,
                  void (*visit)(void *context, struct stack stack), void *context)
{
    enum { HALF = KEPT_DEPTH / 2 };
    const struct tree *tree = &stacks.tree;
    uint32_t *path = memory_new(tree->count, sizeof *path), cut[KEPT_DEPTH];
    for (uint32_t at = 0; (at = tree_next(tree, at, true));) {
        const struct tree_node *node = &tree->items[at];
        path[node->depth - 1] = node->function;
        struct stack stack = {path, node->depth, node};
        if (stacks.is_cut && node->depth > KEPT_DEPTH) {
            memcpy(cut, path, HALF * sizeof *path);
            memcpy(cut + HALF, path + node->depth - HALF, HALF * sizeof *path);
            cut[HALF - 1] = (uint32_t)trace->functions.count;
            stack = (struct stack){cut, KEPT_DEPTH, node};
        }
        visit(context, stack);
    }
    free(path);
    free(tree->items);
}
