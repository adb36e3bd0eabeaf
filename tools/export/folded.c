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

struct writer {
    const struct export_job *job;
    owned_texts frames; /* by function: its label, escaped */
};

static void write_line(void *context, struct stack stack)
{
    const struct writer *writer = context;
    const struct export_job *job = writer->job;
    uint64_t weight = job->by_calls || job->selection->trace->counts_only
                          ? stack.node->calls
                          : times_get(stack.node->exclusive, job->selection->time);
    if (!weight)
        return;
    for (size_t i = 0; i < stack.depth; i++) {
        fputs(writer->frames.items[stack.functions[i]], job->out);
        putc(i + 1 < stack.depth ? ';' : ' ', job->out);
    }
    fprintf(job->out, "%" PRIu64 "\n", weight);
}

static bool write_folded(const struct export_job *job, struct error *error)
{
    (void)error;
    struct writer writer = {job, stacks_labels(job->selection->trace)};
    for (size_t i = 0; i < writer.frames.count; i++) {
        struct bytes frame = {0};
        add_frame(&frame, writer.frames.items[i]);
        bytes_add_text(&frame, "");
        free(writer.frames.items[i]);
        writer.frames.items[i] = (char *)frame.items;
    }
    stacks_visit(stacks_build(job), job->selection->trace, write_line, &writer);
    owned_texts_free(writer.frames);
    return true;
}

const struct export_format folded_format = {
    .name = "folded",
    .summary = "Stacks for flamegraph.pl",
    .ending = ".folded",
    .takes_counts = true,
    .write = write_folded,
};
