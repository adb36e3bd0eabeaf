/* speedscope's JSON: an "evented" profile for each thread. */
#include <inttypes.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "export/export.h"
#include "export/marks.h"

struct writer {
    const struct trace *trace;
    FILE *out;
    uint32_t *frame_of;     /* by function: 1 + its frame, or 0 */
    ARRAY(uint32_t) frames; /* their functions */
    size_t profiles;
    uint32_t thread; /* of the open profile */
    uint64_t last_ns;
};

static void end_profile(const struct writer *writer)
{
    if (writer->profiles)
        fprintf(writer->out, "],\"endValue\":%" PRIu64 "}", writer->last_ns);
}

static void begin_profile(struct writer *writer, const struct call *first)
{
    end_profile(writer);
    fprintf(writer->out, "%s\n{\"type\":\"evented\",\"unit\":\"nanoseconds\",\"name\":",
            writer->profiles++ ? "," : "");
    char *name = describe_thread(writer->trace, first->thread);
    text_write_json(writer->out, name);
    free(name);
    fprintf(writer->out, ",\"startValue\":%" PRIu64 ",\"events\":[", first->start_ns);
    writer->thread = first->thread;
}

static uint32_t frame_for(struct writer *writer, uint32_t function)
{
    if (!writer->frame_of[function]) {
        *ARRAY_ADD(writer->frames) = function;
        writer->frame_of[function] = writer->frames.count;
    }
    return writer->frame_of[function] - 1;
}

static void write_event(struct writer *writer, char type, const struct call *call, uint64_t ns)
{
    fprintf(writer->out, "\n{\"type\":\"%c\",\"frame\":%u,\"at\":%" PRIu64 "}", type,
            frame_for(writer, call->function), ns);
    writer->last_ns = ns;
}

static void speedscope_enter(void *context, struct call *call)
{
    struct writer *writer = context;
    if (!writer->profiles || writer->thread != call->thread)
        begin_profile(writer, call);
    else
        putc(',', writer->out);
    write_event(writer, 'O', call, call->start_ns);
}

static void speedscope_leave(void *context, struct call *call)
{
    struct writer *writer = context;
    putc(',', writer->out);
    write_event(writer, 'C', call, call->end_ns);
}

/* One more profile, in which a function's weight is its calls. */
static void write_untimed(struct writer *writer, const struct selection *selection)
{
    struct untimed untimed = marks_untimed(selection);
    const struct untimed_row *rows = untimed.rows.items;
    uint64_t total = 0;
    bool is_estimated = false;
    if (untimed.rows.count) {
        fprintf(writer->out, "%s\n{\"type\":\"sampled\",\"unit\":\"none\",\"samples\":[",
                writer->profiles ? "," : "");
        for (size_t i = 0; i < untimed.rows.count; i++)
            fprintf(writer->out, "%s[%u]", i ? "," : "", frame_for(writer, rows[i].function));
        fputs("],\"weights\":[", writer->out);
        for (size_t i = 0; i < untimed.rows.count; i++) {
            fprintf(writer->out, "%s%" PRIu64, i ? "," : "", rows[i].calls);
            total += rows[i].calls;
            is_estimated |= marks_count_is_estimated(&untimed, rows[i].function);
        }
        fprintf(writer->out,
                "],\"startValue\":0,\"endValue\":%" PRIu64
                ",\"name\":\"Calls that were counted and not timed%s\"}",
                total, is_estimated ? " (estimated)" : "");
    }
    untimed_free(&untimed);
}

static void write_frames(const struct writer *writer)
{
    owned_texts labels = describe_functions(writer->trace, KEY_NAME_AND_FILE);
    for (size_t i = 0; i < writer->frames.count; i++) {
        uint32_t index = writer->frames.items[i];
        const struct trace_function *function = &writer->trace->functions.items[index];
        fputs(i ? ",\n{\"name\":" : "\n{\"name\":", writer->out);
        text_write_json(writer->out, labels.items[index]);
        fputs(",\"file\":", writer->out);
        text_write_json(writer->out, function->file);
        fprintf(writer->out, ",\"line\":%u}", function->line);
    }
    owned_texts_free(labels);
}

/* The title is the one place where speedscope shows text of ours. */
static void write_title(const struct trace *trace, FILE *out)
{
    char *title = describe_command(&trace->files.items[0]);
    owned_texts remarks = describe_remarks(trace);
    for (size_t i = 0; i < remarks.count; i++) {
        char *longer = memory_format("%s | %s", title, remarks.items[i]);
        free(title);
        title = longer;
    }
    text_write_json(out, title);
    owned_texts_free(remarks);
    free(title);
}

static bool write_speedscope(const struct export_job *job, struct error *error)
{
    (void)error;
    static const struct replay_consumer consumer = {speedscope_enter, speedscope_leave};
    const struct trace *trace = job->selection->trace;
    struct writer writer = {trace, job->out,
                            .frame_of = memory_new(trace->functions.count, sizeof(uint32_t))};
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
          "\"exporter\":\"ftrace " FTRACE_VERSION "\",\"profiles\":[",
          job->out);
    selection_replay(job->selection, &consumer, &writer);
    end_profile(&writer);
    write_untimed(&writer, job->selection);
    fputs("],\n\"shared\":{\"frames\":[", job->out);
    write_frames(&writer);
    fputs("]},\n\"name\":", job->out);
    write_title(trace, job->out);
    fputs("}\n", job->out);
    free(writer.frame_of);
    free(writer.frames.items);
    return true;
}

const struct export_format speedscope_format = {
    .name = "speedscope",
    .summary = "Timeline for speedscope",
    .ending = ".speedscope.json",
    .viewer = "speedscope",
    .max_calls = 1000000,
    .write = write_speedscope,
};
