/* Prints each sample of a trace on a line, with tabs between its fields: the weight; "cut" or
 * "whole"; "runtime" or "program"; file:line; and the frames, outermost first. An untraced
 * function has "~" before its name. */
#include "trace/sample_reader.h"
#include "trace/trace.h"

static void print_sample(const struct trace *trace, const struct sample *sample)
{
    printf("%u\t%s\t%s\t%s:%u", sample->weight_ns, sample->is_cut ? "cut" : "whole",
           sample->is_in_runtime ? "runtime" : "program", sample->file, sample->line);
    for (size_t i = 0; i < sample->depth; i++) {
        const struct trace_function *function = &trace->functions.items[sample->frames[i].function];
        printf("\t%s%s", function->kind == FUNCTION_SAMPLED ? "~" : "", function->name);
    }
    puts("");
}

int main(int count, char **arguments)
{
    struct error error;
    struct trace *trace = trace_open((const char *const *)arguments + 1, count - 1, &error);
    if (!trace)
        return 1;
    struct sample_reader reader = {0};
    for (size_t i = 0; i < trace->store->sample_lists.count; i++) {
        const struct sample_list *list = trace->store->sample_lists.items[i];
        for (size_t block = 0; block < list->blocks.count; block++) {
            sample_reader_open(&reader, trace, &list->blocks.items[block]);
            for (struct sample sample; sample_reader_next(&reader, &sample);)
                print_sample(trace, &sample);
        }
    }
    sample_reader_free(&reader);
    trace_close(trace);
    return 0;
}
