/* Perfetto's protobuf trace: one track for each thread, and a packet for each begin and end. */
#include "analysis/describe.h"
#include "analysis/tracks.h"
#include "export/export.h"
#include "export/marks.h"
#include "export/protobuf.h"
#include "export/viewer_ids.h"

/* Field numbers and values from perfetto_trace.proto. */
enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
};
enum { STATE_CLEARED = 1, STATE_NEEDED = 2 };
enum {
    EVENT_CATEGORY = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_LOCATION = 34,
    EVENT_COUNTER_VALUE = 44,
};
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4 };
enum { ANNOTATION_BOOL = 2, ANNOTATION_COUNT = 3, ANNOTATION_TEXT = 6, ANNOTATION_NAME = 10 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_LOCATION = 4 };
enum { ENTRY_ID = 1, ENTRY_TEXT = 2, LOCATION_LINE = 4 };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8
};
enum { PROCESS_PID = 1, PROCESS_NAME = 6, PROCESS_LABEL = 8 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };

enum { FLUSH_SIZE = 1 << 16 };
enum { COUNTED = FUNCTION_KINDS }; /* a category beside the kinds */

struct writer {
    const struct trace *trace;
    FILE *out;
    struct viewer_ids ids;
    bool *interned, *has_track, *has_slices; /* by function, by thread and by process */
    struct bytes file, packet, outer, inner; /* each is nested in the one before */
    struct value_reader *values;
};

static void flush(struct writer *writer)
{
    if (writer->file.count)
        fwrite(writer->file.items, 1, writer->file.count, writer->out);
    writer->file.count = 0;
}

static void end_packet(struct writer *writer, uint32_t field)
{
    proto_nest(&writer->packet, field, &writer->outer);
    proto_number(&writer->packet, PACKET_SEQUENCE, 1);
    proto_nest(&writer->file, TRACE_PACKET, &writer->packet);
    if (writer->file.count > FLUSH_SIZE)
        flush(writer);
}

static void begin_entry(struct writer *writer, uint32_t index, const char *text)
{
    proto_number(&writer->inner, ENTRY_ID, index + 1);
    proto_text(&writer->inner, ENTRY_TEXT, text);
}

static void start_sequence(struct writer *writer)
{
    for (uint32_t kind = 0; kind <= COUNTED; kind++) {
        begin_entry(writer, kind, kind == COUNTED ? "counted" : describe_kind(kind));
        proto_nest(&writer->outer, INTERNED_CATEGORY, &writer->inner);
    }
    proto_number(&writer->packet, PACKET_FLAGS, STATE_CLEARED);
    end_packet(writer, PACKET_INTERNED);
}

static void intern_function(struct writer *writer, uint32_t index)
{
    const struct trace_function *function = &writer->trace->functions.items[index];
    begin_entry(writer, index, function->name);
    proto_nest(&writer->outer, INTERNED_NAME, &writer->inner);
    begin_entry(writer, index, function->file);
    proto_number(&writer->inner, LOCATION_LINE, function->line);
    proto_nest(&writer->outer, INTERNED_LOCATION, &writer->inner);
    proto_nest(&writer->packet, PACKET_INTERNED, &writer->outer);
    writer->interned[index] = true;
}

static void write_thread(struct writer *writer, uint32_t index)
{
    const struct trace_thread *thread = &writer->trace->threads.items[index];
    proto_number(&writer->inner, THREAD_PID, writer->ids.pids[thread->process]);
    proto_number(&writer->inner, THREAD_TID, writer->ids.tids[index]);
    proto_text(&writer->inner, THREAD_NAME, thread->name);
    proto_number(&writer->outer, TRACK_UUID, index + 1);
    proto_nest(&writer->outer, TRACK_THREAD, &writer->inner);
    end_packet(writer, PACKET_TRACK);
    writer->has_track[index] = writer->has_slices[thread->process] = true;
}

static void write_process(struct writer *writer, uint32_t index, owned_texts remarks)
{
    const struct trace *trace = writer->trace;
    char *name = describe_process(trace, index);
    proto_number(&writer->inner, PROCESS_PID, writer->ids.pids[index]);
    proto_text(&writer->inner, PROCESS_NAME, name);
    free(name);
    for (size_t i = 0; i < remarks.count; i++)
        proto_text(&writer->inner, PROCESS_LABEL, remarks.items[i]);
    proto_number(&writer->outer, TRACK_UUID, trace->threads.count + index + 1);
    proto_nest(&writer->outer, TRACK_PROCESS, &writer->inner);
    end_packet(writer, PACKET_TRACK);
}

/* Tracks are numbered from 0: threads, then processes, then counters. */
static void end_event(struct writer *writer, uint64_t track, uint32_t type, uint64_t ns)
{
    proto_number(&writer->outer, EVENT_TYPE, type);
    proto_number(&writer->outer, EVENT_TRACK, track + 1);
    proto_number(&writer->packet, PACKET_TIMESTAMP, ns);
    end_packet(writer, PACKET_EVENT);
}

static void name_event(struct writer *writer, uint32_t thread, uint32_t function, uint32_t category)
{
    if (!writer->has_track[thread])
        write_thread(writer, thread);
    if (!writer->interned[function])
        intern_function(writer, function);
    proto_number(&writer->packet, PACKET_FLAGS, STATE_NEEDED);
    proto_number(&writer->outer, EVENT_CATEGORY, category + 1);
    proto_number(&writer->outer, EVENT_NAME, function + 1);
    proto_number(&writer->outer, EVENT_LOCATION, function + 1);
}

static void annotate(struct writer *writer, const char *name, uint32_t field, uint64_t value)
{
    proto_text(&writer->inner, ANNOTATION_NAME, name);
    proto_number(&writer->inner, field, value);
    proto_nest(&writer->outer, EVENT_ANNOTATION, &writer->inner);
}

static void annotate_value(void *context, const char *name, const char *text)
{
    struct writer *writer = context;
    proto_text(&writer->inner, ANNOTATION_NAME, name);
    proto_text(&writer->inner, ANNOTATION_TEXT, text);
    proto_nest(&writer->outer, EVENT_ANNOTATION, &writer->inner);
}

static void perfetto_enter(void *context, struct call *call)
{
    struct writer *writer = context;
    name_event(writer, call->thread, call->function,
               writer->trace->functions.items[call->function].kind);
    if (writer->values)
        marks_visit_values(writer->trace, value_reader_get(writer->values, call->id),
                           annotate_value, writer);
    end_event(writer, call->thread, SLICE_BEGIN, call->start_ns);
}

static void perfetto_leave(void *context, struct call *call)
{
    struct writer *writer = context;
    if (mark_of(call))
        annotate(writer, mark_of(call), ANNOTATION_BOOL, true);
    if (call->flags & CALL_ESTIMATED)
        annotate(writer, "estimated", ANNOTATION_BOOL, true);
    end_event(writer, call->thread, SLICE_END, call->end_ns);
}

static void write_untimed(struct writer *writer, const struct selection *selection)
{
    struct untimed untimed = marks_untimed(selection);
    for (size_t i = 0; i < untimed.rows.count; i++) {
        const struct untimed_row *row = &untimed.rows.items[i];
        name_event(writer, row->thread, row->function, COUNTED);
        annotate(writer, "calls", ANNOTATION_COUNT, row->calls);
        if (marks_count_is_estimated(&untimed, row->function))
            annotate(writer, "estimated", ANNOTATION_BOOL, true);
        end_event(writer, row->thread, INSTANT, marks_thread_end(selection, row->thread));
    }
    untimed_free(&untimed);
}

static void write_counter(struct writer *writer, const struct counter_track *counter, size_t index)
{
    size_t threads = writer->trace->threads.count;
    size_t track = threads + writer->trace->processes.count + index;
    proto_number(&writer->outer, TRACK_UUID, track + 1);
    proto_number(&writer->outer, TRACK_PARENT, threads + counter->process + 1);
    proto_text(&writer->outer, TRACK_NAME, counter->name);
    proto_nest(&writer->outer, TRACK_COUNTER, &writer->inner);
    end_packet(writer, PACKET_TRACK);
    for (size_t i = 0; i < counter->points.count; i++) {
        proto_double(&writer->outer, EVENT_COUNTER_VALUE, counter->points.items[i].value);
        end_event(writer, track, COUNTER, counter->points.items[i].ns);
    }
}

static bool write_perfetto(const struct export_job *job, struct error *error)
{
    (void)error;
    static const struct replay_consumer consumer = {perfetto_enter, perfetto_leave};
    const struct trace *trace = job->selection->trace;
    struct writer writer = {trace,
                            job->out,
                            viewer_ids_assign(trace),
                            .interned = memory_new(trace->functions.count, sizeof(bool)),
                            .has_track = memory_new(trace->threads.count, sizeof(bool)),
                            .has_slices = memory_new(trace->processes.count, sizeof(bool)),
                            .values = value_reader_open(job->selection->trace)};
    start_sequence(&writer);
    selection_replay(job->selection, &consumer, &writer);
    write_untimed(&writer, job->selection);
    counter_tracks counters = tracks_find(job->selection, 0);
    for (size_t i = 0; i < counters.count; i++)
        writer.has_slices[counters.items[i].process] = true;

    /* Late, because the replay may have met damage. */
    owned_texts remarks = describe_remarks(trace);
    for (uint32_t i = 0; i < trace->processes.count; i++)
        if (writer.has_slices[i])
            write_process(&writer, i, remarks);
    for (size_t i = 0; i < counters.count; i++)
        write_counter(&writer, &counters.items[i], i);
    flush(&writer);

    tracks_free(counters);
    value_reader_close(writer.values);
    owned_texts_free(remarks);
    void *blocks[] = {writer.ids.pids,     writer.ids.tids,    writer.interned,
                      writer.has_track,    writer.has_slices,  writer.file.items,
                      writer.packet.items, writer.outer.items, writer.inner.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    return true;
}

const struct export_format perfetto_format = {
    .name = "perfetto",
    .summary = "Timeline for Perfetto",
    .ending = ".pftrace",
    .binary = true,
    .viewer = "Perfetto",
    .max_calls = 5000000,
    .max_depth = 255,
    .write = write_perfetto,
};
