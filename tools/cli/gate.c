#include "cli/gate.h"

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/input.h"
#include "present/junit.h"
#include "present/markdown.h"

bool gate_requires_success;

static const char *report_name;

static void report_refusal(const char *message)
{
    if (output_format == FORMAT_JUNIT) {
        junit_add((struct junit_case){report_name, NULL, 0, JUNIT_ERROR, message});
        junit_write(report_name);
    } else if (output_format == FORMAT_MARKDOWN) {
        char *printable = text_printable(message);
        printf("**%s gave no verdict:** ", report_name);
        markdown_text(printable);
        putchar('\n');
        free(printable);
    }
    fflush(stdout);
}

void gate_begin(const char *name)
{
    report_name = name;
    message_on_death = report_refusal;
}

static void need_calls(const struct trace *trace)
{
    const struct trace_file *file = trace->files.items;
    if (!trace->calls)
        die("%s has no traced call, so any count would pass. %s", file->path,
            file->regions_only
                ? "The recording was never started: open a region, or record without --paused."
                : "Add $(ftrace flags) to the program's compile flags, and check any --include.");
}

void gate_need_sound(struct selection *selection)
{
    const struct trace *trace = selection->trace;
    if (!trace->complete) {
        char *path =
            memory_format("%s", trace->files.count > 1 ? "a file" : trace->files.items->path);
        input_close(selection);
        die("%s is incomplete, so its counts cannot be judged. Record it again.", path);
    }
    need_calls(trace);
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        char *ending = describe_ending(file);
        if (gate_requires_success && !file->has_exit_status)
            die("%s does not say how its run ended, which --require-success needs. Make it with "
                "ftrace record, and let the program end.",
                file->path);
        if (gate_requires_success && file->exit_status)
            die("the run in %s failed (%s), and --require-success refuses it.", file->path, ending);
        if (file->has_exit_status && file->exit_status < 0)
            say("warning: the run in %s was %s, so its counts may fall short. --require-success "
                "refuses such a run.",
                file->path, ending);
        free(ending);
    }
}
