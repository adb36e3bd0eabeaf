/* The Trace Event Format's JSON. Begin and end events nest by their order alone, where "complete"
 * events would leave a reader to guess at calls that share a timestamp. */
#include <inttypes.h>

#include "analysis/describe.h"
#include "analysis/tracks.h"
#include "base/text.h"
#include "export/export.h"
#include "export/marks.h"
#include "export/viewer_ids.h"

struct writer {
    const struct trace *trace;
    FILE *out;
    struct viewer_ids ids;
    bool *has_slices; /* by thread */
    uint64_t events;
    struct value_reader *values;
    bool has_arguments; /* the open event */
};

static void begin_event(struct writer *writer, char phase, uint32_t thread, uint64_t ns)
{
    uint32_t process = writer->trace->threads.items[thread].process;
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ".%03u",
            writer->events++ ? "," : "", phase, writer->ids.pids[process], writer->ids.tids[thread],
            ns / 1000, (unsigned)(ns % 1000));
}

/* Chrome's developer tools pair an end with its begin by name and category. */
static void begin_slice_event(struct writer *writer, char phase, const struct call *call,
                              uint64_t ns)
{
    const struct trace_function *function = &writer->trace->functions.items[call->function];
    begin_event(writer, phase, call->thread, ns);
    fprintf(writer->out, ",\"cat\":\"%s\",\"name\":", describe_kind(function->kind));
    text_write_json(writer->out, function->name);
}

static void write_argument(void *context, const char *name, const char *text)
{
    struct writer *writer = context;
    fputs(writer->has_arguments ? "," : ",\"args\":{", writer->out);
    writer->has_arguments = true;
    text_write_json(writer->out, name);
    putc(':', writer->out);
    text_write_json(writer->out, text);
}

static void chrome_enter(void *context, struct call *call)
{
    struct writer *writer = context;
    writer->has_slices[call->thread] = true;
    begin_slice_event(writer, 'B', call, call->start_ns);
    writer->has_arguments = false;
    if (writer->values)
        marks_visit_values(writer->trace, value_reader_get(writer->values, call->id),
                           write_argument, writer);
    fputs(writer->has_arguments ? "}}" : "}", writer->out);
}

static void chrome_leave(void *context, struct call *call)
{
    struct writer *writer = context;
    begin_slice_event(writer, 'E', call, call->end_ns);
    const char *mark = mark_of(call);
    bool is_estimated = call->flags & CALL_ESTIMATED;
    if (mark || is_estimated)
        fprintf(writer->out, ",\"args\":{\"%s\":true%s}", mark ? mark : "estimated",
                mark && is_estimated ? ",\"estimated\":true" : "");
    putc('}', writer->out);
}

static void write_untimed(struct writer *writer, const struct selection *selection)
{
    struct untimed untimed = marks_untimed(selection);
    for (size_t i = 0; i < untimed.rows.count; i++) {
        const struct untimed_row *row = &untimed.rows.items[i];
        writer->has_slices[row->thread] = true;
        begin_event(writer, 'i', row->thread, marks_thread_end(selection, row->thread));
        fputs(",\"s\":\"t\",\"cat\":\"counted\",\"name\":", writer->out);
        text_write_json(writer->out, writer->trace->functions.items[row->function].name);
        fprintf(writer->out, ",\"args\":{\"calls\":%" PRIu64 "%s}}", row->calls,
                marks_count_is_estimated(&untimed, row->function) ? ",\"estimated\":true" : "");
    }
    untimed_free(&untimed);
}

/* An event needs a thread, though a counter is its process's. */
static void write_counters(struct writer *writer, const struct selection *selection)
{
    const struct trace *trace = writer->trace;
    uint32_t *threads = memory_new(trace->processes.count + 1, sizeof *threads);
    for (uint32_t i = (uint32_t)trace->threads.count; i--;)
        if (selection->options.threads[i])
            threads[trace->threads.items[i].process] = i;
    counter_tracks tracks = tracks_find(selection, 0);
    for (size_t i = 0; i < tracks.count; i++) {
        const struct counter_track *track = &tracks.items[i];
        writer->has_slices[threads[track->process]] = true;
        for (size_t at = 0; at < track->points.count; at++) {
            begin_event(writer, 'C', threads[track->process], track->points.items[at].ns);
            fputs(",\"cat\":\"counter\",\"name\":", writer->out);
            text_write_json(writer->out, track->name);
            fprintf(writer->out, ",\"args\":{\"value\":%.17g}}", track->points.items[at].value);
        }
    }
    tracks_free(tracks);
    free(threads);
}

static void write_metadata(struct writer *writer, uint32_t thread, const char *name,
                           const char *key, const char *value)
{
    begin_event(writer, 'M', thread, 0);
    fprintf(writer->out, ",\"cat\":\"__metadata\",\"name\":\"%s\",\"args\":{\"%s\":", name, key);
    text_write_json(writer->out, value);
    fputs("}}", writer->out);
}

static void write_names(struct writer *writer)
{
    const struct trace *trace = writer->trace;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        if (!writer->has_slices[i])
            continue;
        const struct trace_thread *thread = &trace->threads.items[i];
        write_metadata(writer, i, "thread_name", "name", thread->name);
        char *process = describe_process(trace, thread->process);
        write_metadata(writer, i, "process_name", "name", process);
        free(process);
        if (!trace->complete)
            write_metadata(writer, i, "process_labels", "labels", "incomplete trace");
    }
}

static void write_other_data(const struct trace *trace, FILE *out)
{
    char *command = describe_command(&trace->files.items[0]);
    fprintf(out, "\"otherData\":{\"complete\":%s,\"command\":", trace->complete ? "true" : "false");
    text_write_json(out, command);
    owned_texts remarks = describe_remarks(trace);
    for (size_t i = 0; i < remarks.count; i++) {
        fprintf(out, ",\"remark %zu\":", i + 1);
        text_write_json(out, remarks.items[i]);
    }
    putc('}', out);
    owned_texts_free(remarks);
    free(command);
}

static bool write_chrome(const struct export_job *job, struct error *error)
{
    (void)error;
    static const struct replay_consumer consumer = {chrome_enter, chrome_leave};
    const struct trace *trace = job->selection->trace;
    struct writer writer = {trace, job->out, viewer_ids_assign(trace),
                            .has_slices = memory_new(trace->threads.count, sizeof(bool)),
                            .values = value_reader_open(job->selection->trace)};
    fputs("{\"traceEvents\":[", job->out);
    selection_replay(job->selection, &consumer, &writer);
    write_untimed(&writer, job->selection);
    write_counters(&writer, job->selection);
    write_names(&writer);
    fputs("\n],\"displayTimeUnit\":\"ns\",", job->out);
    write_other_data(trace, job->out);
    fputs("}\n", job->out);
    free(writer.ids.pids);
    free(writer.ids.tids);
    free(writer.has_slices);
    value_reader_close(writer.values);
    return true;
}

const struct export_format chrome_format = {
    .name = "chrome",
    .summary = "Timeline in Chrome's trace-event JSON",
    .viewer = "a viewer of Chrome's JSON",
    .max_calls = 1500000,
    .max_depth = 255,
    .write = write_chrome,
};
