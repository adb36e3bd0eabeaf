#include "export/stacks.h"

#include "analysis/profile.h"
#include "base/text.h"

enum { MAX_FRAMES = 50000000 };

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

struct tree stacks_build(const struct export_job *job)
{
    if (job->selection->trace->counts_only)
        return tree_of_counts(job->selection);
    struct tree tree = tree_build(job->selection, job->fold_recursion);
    uint64_t frames = 0;
    for (size_t i = 0; i < tree.count; i++)
        frames += tree.items[i].depth;
    if (frames <= MAX_FRAMES || job->fold_recursion)
        return tree;
    job->warn("the stacks would take %s frames, so recursion is folded.\n"
              "Each function's calls and own time stay exact. --depth N cuts stacks instead.",
              text_count(frames).text);
    free(tree.items);
    return tree_build(job->selection, true);
}
