/* Folded stacks, as flamegraph.pl reads them: "main;parse;next 1200", one line to a stack. */
#include <inttypes.h>
#include <string.h>

#include "analysis/describe.h"
#include "base/bytes.h"
#include "export/stacks.h"

/* The format has no escapes. A semicolon would start a frame, and a number after a last space would
 * be read as a second weight, so those two are written as other bytes that cannot be shown are. */
static void add_frame(struct bytes *line, const char *label)
{
    const char *space = strrchr(label, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")])
        space = NULL;
    for (const char *at = label; *at; at++) {
        if (*at == ';' || at == space)
            bytes_add(line, *at == ';' ? "\\x3b" : "\\x20", 4);
        else
            bytes_add(line, at, 1);
    }
}

static bool write_folded(const struct export_job *job, struct error *error)
{
    (void)error;
    const struct trace *trace = job->selection->trace;
    struct tree tree = stacks_build(job);
    owned_texts labels = describe_functions(trace, KEY_NAME);
    size_t *line_end = memory_new(tree.count, sizeof *line_end); /* by node */
    struct bytes line = {0};
    ARRAY_RESERVE(line, 1);
    for (uint32_t at = 0; (at = tree_next(&tree, at, true));) {
        const struct tree_node *node = &tree.items[at];
        line.count = line_end[node->parent];
        if (node->parent)
            bytes_add(&line, ";", 1);
        add_frame(&line, labels.items[node->function]);
        line_end[at] = line.count;
        uint64_t weight = job->by_calls || trace->counts_only
                              ? node->calls
                              : times_get(node->exclusive, job->selection->time);
        if (weight) {
            fwrite(line.items, 1, line.count, job->out);
            fprintf(job->out, " %" PRIu64 "\n", weight);
        }
    }
    free(line.items);
    free(line_end);
    owned_texts_free(labels);
    free(tree.items);
    return true;
}

const struct export_format folded_format = {
    .name = "folded",
    .summary = "Stacks for flamegraph.pl",
    .ending = ".folded",
    .takes_counts = true,
    .write = write_folded,
};
