/* The Firefox Profiler's "processed" format, which it upgrades to its latest. It holds a trace as
 * samples that weigh milliseconds: one for each entry and exit, with the stack from then on. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/describe.h"
#include "base/map.h"
#include "base/scratch.h"
#include "base/text.h"
#include "export/export.h"
#include "export/marks.h"
#include "export/viewer_ids.h"

/* Tables are columns, so a thread's times and weights wait in files until its stacks are out. */
enum { TIMES, WEIGHTS, LATER_COLUMNS };
/* The string table has these for each function, in its order. */
enum { NAME, SOURCE, MODULE, STRINGS };

struct stack {
    uint32_t frame, parent; /* 1 + its index, or 0 */
};

struct writer {
    const struct selection *selection;
    FILE *out, *later[LATER_COLUMNS];
    struct viewer_ids ids;
    struct untimed untimed;
    size_t untimed_done;

    ARRAY(uint32_t) functions; /* those that are used. Each has two frames: timed and estimated */
    uint32_t *number_of;       /* by function: 1 + its index among those, or 0 */
    ARRAY(struct stack) stacks;
    struct map stack_by_key; /* 1 + its index, by parent and frame */

    uint32_t thread; /* the one being written, or else the next */
    size_t threads;
    uint64_t samples, last_ns;
    uintptr_t last_stack;
    ARRAY(uint32_t) called; /* its functions that have calls */
    uint64_t *calls;        /* by function */
    bool has_failed;
};

/* As milliseconds, with no rounding. */
static void write_time(FILE *out, const char *before, uint64_t ns)
{
    char text[32], *at = text + sizeof text;
    for (int digit = 0; ns || digit <= 6; digit++, ns /= 10) {
        if (digit == 6)
            *--at = '.';
        *--at = (char)('0' + ns % 10);
    }
    fputs(before, out);
    fwrite(at, 1, (size_t)(text + sizeof text - at), out);
}

/* Writes `,"key":[...]`, each item by a format that may use `first + step * index` once. */
static void write_series(FILE *out, const char *key, size_t count, const char *format, size_t first,
                         size_t step)
{
    fprintf(out, ",\n\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        fprintf(out, format, first + step * i);
    }
    putc(']', out);
}

static void write_same(FILE *out, const char *key, size_t count, const char *value)
{
    write_series(out, key, count, value, 0, 0);
}

#define WRITE_COLUMN(out, key, count, format, ...)        \
    do {                                                  \
        fputs(",\n\"" key "\":[", out);                   \
        for (size_t i = 0; i < (count); i++)              \
            fprintf(out, &("," format)[!i], __VA_ARGS__); \
        putc(']', out);                                   \
    } while (0)

static uint32_t number_for(struct writer *writer, uint32_t function)
{
    if (!writer->number_of[function]) {
        *ARRAY_ADD(writer->functions) = function;
        writer->number_of[function] = (uint32_t)writer->functions.count;
    }
    return writer->number_of[function] - 1;
}

static void add_calls(struct writer *writer, uint32_t function, uint64_t calls)
{
    if (!writer->calls[function])
        *ARRAY_ADD(writer->called) = function;
    writer->calls[function] += calls;
}

static void copy_later_column(struct writer *writer, const char *key, FILE *column)
{
    char piece[1 << 14];
    off_t left = ftello(column);
    writer->has_failed |= ferror(column) || fseeko(column, 0, SEEK_SET) != 0;
    fprintf(writer->out, ",\n\"%s\":[", key);
    for (size_t got; left > 0 && (got = fread(piece, 1, MIN((off_t)sizeof piece, left), column));
         left -= (off_t)got)
        fwrite(piece, 1, got, writer->out);
    putc(']', writer->out);
    writer->has_failed |= left != 0 || ferror(column) || fseeko(column, 0, SEEK_SET) != 0;
}

/* Samples cannot be counted as calls, so each function has a marker with its total. */
static void write_markers(struct writer *writer)
{
    FILE *out = writer->out;
    const uint32_t *called = writer->called.items;
    size_t count = writer->called.count;
    fprintf(out, ",\n\"markers\":{\"length\":%zu", count);
    WRITE_COLUMN(out, "name", count, "%u", number_for(writer, called[i]) * STRINGS + NAME);
    WRITE_COLUMN(out, "data", count, "{\"type\":\"Calls\",\"calls\":%" PRIu64 "%s}",
                 writer->calls[called[i]],
                 marks_count_is_estimated(&writer->untimed, called[i]) ? ",\"count\":\"estimated\""
                                                                       : "");
    uint64_t ns = MAX(marks_thread_end(writer->selection, writer->thread), 1) - 1;
    WRITE_COLUMN(out, "startTime", count, "%.6f", (double)ns / 1e6);
    write_same(out, "endTime", count, "null");
    write_same(out, "phase", count, "0");
    write_same(out, "category", count, "0");
    putc('}', out);
    for (; writer->called.count; writer->called.count--)
        writer->calls[called[writer->called.count - 1]] = 0;
}

static void begin_thread(struct writer *writer)
{
    const struct trace *trace = writer->selection->trace;
    const struct trace_thread *thread = &trace->threads.items[writer->thread];
    uint32_t pid = writer->ids.pids[thread->process], tid = writer->ids.tids[writer->thread];
    FILE *out = writer->out;
    fprintf(out, "%s\n{\"pid\":\"%u\",\"tid\":%u,\"isMainThread\":%s,\"name\":",
            writer->threads++ ? "," : "", pid, tid, pid == tid ? "true" : "false");
    text_write_json(out, thread->name);
    char *process = describe_process(trace, thread->process);
    fputs(",\"processName\":", out);
    text_write_json(out, process);
    free(process);
    write_time(out, ",\"registerTime\":", thread->start_ns);
    write_time(out, ",\"unregisterTime\":", thread->end_ns);
    fputs(",\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
          "\"pausedRanges\":[],\"samples\":{\"weightType\":\"tracing-ms\",\n\"stack\":[",
          out);
}

/* Writes nothing for a thread with neither samples nor counts. */
static void end_thread(struct writer *writer)
{
    const struct untimed_row *rows = writer->untimed.rows.items;
    for (size_t *at = &writer->untimed_done;
         *at < writer->untimed.rows.count && rows[*at].thread == writer->thread; ++*at)
        if (rows[*at].calls)
            add_calls(writer, rows[*at].function, rows[*at].calls);
    if (writer->samples)
        fputs(writer->samples > 1 ? ",0" : "0", writer->later[WEIGHTS]);
    else if (writer->called.count)
        begin_thread(writer);
    else
        return;
    putc(']', writer->out);
    copy_later_column(writer, "time", writer->later[TIMES]);
    copy_later_column(writer, "weight", writer->later[WEIGHTS]);
    fprintf(writer->out, ",\"length\":%" PRIu64 "}", writer->samples);
    write_markers(writer);
    putc('}', writer->out);
    writer->samples = 0;
}

static void move_to_thread(struct writer *writer, size_t thread)
{
    for (; writer->thread < thread; writer->thread++)
        end_thread(writer);
}

/* `stack` is 1 + its index, or 0 between calls at the root. */
static void write_sample(struct writer *writer, uintptr_t stack, uint64_t ns)
{
    const char *comma = writer->samples ? "," : "";
    if (writer->samples) {
        ns = MAX(ns, writer->last_ns);
        write_time(writer->later[WEIGHTS], writer->samples > 1 ? "," : "",
                   writer->last_stack ? ns - writer->last_ns : 0);
    } else {
        begin_thread(writer);
    }
    fprintf(writer->out, stack ? "%s%u" : "%snull", comma, (unsigned)stack - 1);
    write_time(writer->later[TIMES], comma, ns);
    writer->last_ns = ns;
    writer->last_stack = stack;
    writer->samples++;
}

/* The profiler's graph changes stacks halfway between samples, so a long one is repeated at its
 * end. */
static void add_sample(struct writer *writer, uintptr_t stack, uint64_t ns)
{
    enum { LONG_NS = 20000 };
    if (writer->samples && ns > writer->last_ns + LONG_NS)
        write_sample(writer, writer->last_stack, ns);
    write_sample(writer, stack, ns);
}

static void firefox_enter(void *context, struct call *call)
{
    struct writer *writer = context;
    move_to_thread(writer, call->thread);
    struct stack stack = {2 * number_for(writer, call->function) + !!(call->flags & CALL_ESTIMATED),
                          call->caller ? (uint32_t)call->caller->user : 0};
    uint64_t key = (uint64_t)stack.parent << 32 | stack.frame;
    if (!(call->user = map_get(&writer->stack_by_key, key))) {
        *ARRAY_ADD(writer->stacks) = stack;
        map_put(&writer->stack_by_key, key, call->user = writer->stacks.count);
    }
    add_sample(writer, call->user, call->start_ns);
}

static void firefox_leave(void *context, struct call *call)
{
    if (call->flags & CALL_COUNTS)
        add_calls(context, call->function, 1);
    add_sample(context, call->caller ? call->caller->user : 0, call->end_ns);
}

static const struct trace_function *function_at(const struct writer *writer, size_t number)
{
    return &writer->selection->trace->functions.items[writer->functions.items[number]];
}

static void write_stacks_and_frames(const struct writer *writer)
{
    FILE *out = writer->out;
    const struct stack *stacks = writer->stacks.items;
    fprintf(out, "\"stackTable\":{\"length\":%zu", writer->stacks.count);
    WRITE_COLUMN(out, "frame", writer->stacks.count, "%u", stacks[i].frame);
    WRITE_COLUMN(out, "prefixOffset", writer->stacks.count, "%zu",
                 stacks[i].parent ? i + 1 - stacks[i].parent : 0);

    size_t frames = 2 * writer->functions.count;
    fprintf(out, "},\n\"frameTable\":{\"length\":%zu", frames);
    WRITE_COLUMN(out, "func", frames, "%zu", i / 2);
    WRITE_COLUMN(out, "category", frames, "%d", 1 + function_at(writer, i / 2)->kind);
    WRITE_COLUMN(out, "subcategory", frames, "%zu", i % 2);
    write_same(out, "address", frames, "-1");
    write_same(out, "lib", frames, "-1");
    write_same(out, "inlineDepth", frames, "0");
    static const char *const unknown[] = {"nativeSymbol", "innerWindowID", "line", "column",
                                          "originalLocation"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        write_same(out, unknown[i], frames, "null");
    putc('}', out);
}

/* Gives each function the number of its file or module, and lists the string of each of those. */
struct places {
    uint32_t *of_function;
    ARRAY(uint32_t) strings;
};

static struct places find_places(const struct writer *writer, unsigned string)
{
    struct places places = {.of_function = memory_new(writer->functions.count, sizeof(uint32_t))};
    struct map known = {0}; /* a trace has one copy of each text */
    for (uint32_t i = 0; i < writer->functions.count; i++) {
        const struct trace_function *function = function_at(writer, i);
        uintptr_t text = (uintptr_t)(string == SOURCE ? function->file : function->module);
        if (!map_get(&known, text)) {
            *ARRAY_ADD(places.strings) = i * STRINGS + string;
            map_put(&known, text, places.strings.count);
        }
        places.of_function[i] = (uint32_t)map_get(&known, text) - 1;
    }
    map_free(&known);
    return places;
}

static void write_functions(const struct writer *writer)
{
    FILE *out = writer->out;
    size_t count = writer->functions.count;
    struct places sources = find_places(writer, SOURCE), modules = find_places(writer, MODULE);
    fprintf(out, ",\n\"funcTable\":{\"length\":%zu", count);
    write_series(out, "name", count, "%zu", NAME, STRINGS);
    /* Its filter for JavaScript then keeps a guest's frames. */
    WRITE_COLUMN(out, "isJS", count, "%s",
                 function_at(writer, i)->kind == FUNCTION_GUEST ? "true" : "false");
    WRITE_COLUMN(out, "resource", count, "%u", modules.of_function[i]);
    fputs(",\n\"source\":[", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, *function_at(writer, i)->file ? "%s%u" : "%snull", i ? "," : "",
                sources.of_function[i]);
    fputs("],\n\"lineNumber\":[", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, function_at(writer, i)->line ? "%s%u" : "%snull", i ? "," : "",
                function_at(writer, i)->line);
    putc(']', out);
    write_same(out, "relevantForJS", count, "false");
    write_same(out, "columnNumber", count, "null");
    write_same(out, "originalLocation", count, "null");

    fprintf(out, "},\n\"resourceTable\":{\"length\":%zu", count = modules.strings.count);
    WRITE_COLUMN(out, "name", count, "%u", modules.strings.items[i]);
    write_same(out, "host", count, "null");
    write_same(out, "type", count, "1");

    fprintf(out, "},\n\"sources\":{\"length\":%zu", count = sources.strings.count);
    WRITE_COLUMN(out, "filename", count, "%u", sources.strings.items[i]);
    write_same(out, "id", count, "null");
    write_same(out, "startLine", count, "1");
    write_same(out, "startColumn", count, "1");
    write_same(out, "sourceMapURL", count, "null");
    write_same(out, "content", count, "null");
    putc('}', out);
    free(sources.of_function);
    free(sources.strings.items);
    free(modules.of_function);
    free(modules.strings.items);
}

static void write_strings(const struct writer *writer)
{
    owned_texts labels = describe_functions(writer->selection->trace, KEY_NAME);
    fputs(",\n\"stringArray\":[", writer->out);
    for (size_t i = 0; i < writer->functions.count; i++) {
        const char *strings[STRINGS] = {labels.items[writer->functions.items[i]],
                                        function_at(writer, i)->file,
                                        text_base_name(function_at(writer, i)->module)};
        for (size_t s = 0; s < STRINGS; s++) {
            fputs(s ? "," : i ? ",\n" : "", writer->out);
            text_write_json(writer->out, strings[s]);
        }
    }
    putc(']', writer->out);
    owned_texts_free(labels);
}

static void write_meta(const struct selection *selection, FILE *out)
{
    const struct trace *trace = selection->trace;
    const struct trace_file *file = trace->files.items;
    fputs("\"meta\":{\"version\":36,\"preprocessedProfileVersion\":70,\"interval\":0.001,"
          "\"processType\":0,\"stackwalk\":1,\"symbolicated\":true,"
          "\"symbolicationNotSupported\":true,\"sourceCodeIsNotOnSearchfox\":true,"
          "\"keepProfileThreadOrder\":true,\"importedFrom\":\"ftrace " FTRACE_VERSION "\",\n"
          "\"markerSchema\":[{\"name\":\"Calls\",\"display\":[\"marker-table\"],"
          "\"tableLabel\":\"Calls: {marker.data.calls} {marker.data.count}\",\"fields\":["
          "{\"key\":\"calls\",\"label\":\"Calls on this thread\",\"format\":\"integer\"},"
          "{\"key\":\"count\",\"label\":\"The count is\",\"format\":\"string\"}]}],\n"
          "\"categories\":[{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]}",
          out);
    static const char *const colors[] = {"blue", "green", "orange", "purple"};
    _Static_assert(FUNCTION_KINDS <= COUNT_OF(colors), "each kind has a color");
    for (int kind = 0; kind < FUNCTION_KINDS; kind++)
        fprintf(out,
                ",{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\",\"estimated\"]}",
                describe_kind(kind), colors[kind]);
    write_time(out, "],\n\"startTime\":",
               file->started_unix_ns - MIN(file->start_ns, file->started_unix_ns));
    write_time(out, ",\"profilingStartTime\":", selection->options.from_ns);
    write_time(out, ",\"profilingEndTime\":", selection_end_ns(selection));
    char *command = describe_command(file);
    fputs(",\"product\":", out);
    text_write_json(out, command);
    free(command);
    owned_texts remarks = describe_remarks(trace);
    fputs(remarks.count ? ",\"extra\":[{\"label\":\"ftrace\",\"entries\":[" : "", out);
    for (size_t i = 0; i < remarks.count; i++) {
        fprintf(out, "%s{\"label\":\"Remark %zu\",\"format\":\"string\",\"value\":", i ? "," : "",
                i + 1);
        text_write_json(out, remarks.items[i]);
        putc('}', out);
    }
    fputs(remarks.count ? "]}]}" : "}", out);
    owned_texts_free(remarks);
}

static void write_profile(struct writer *writer)
{
    static const struct replay_consumer consumer = {firefox_enter, firefox_leave};
    fputs("{\"libs\":[],\"threads\":[", writer->out);
    selection_replay(writer->selection, &consumer, writer);
    move_to_thread(writer, writer->selection->trace->threads.count);
    fputs("],\n\"shared\":{", writer->out);
    write_stacks_and_frames(writer);
    write_functions(writer);
    write_strings(writer);
    fputs(",\n\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],"
          "\"functionSize\":[]},\n\"sourceLocationTable\":{\"length\":0,\"source\":[],\"line\":[],"
          "\"column\":[]}},\n",
          writer->out);
    write_meta(writer->selection, writer->out);
    fputs("}\n", writer->out);
}

static bool write_firefox(const struct export_job *job, struct error *error)
{
    const struct trace *trace = job->selection->trace;
    struct writer writer = {job->selection,
                            job->out,
                            {scratch_open(), scratch_open()},
                            viewer_ids_assign(trace),
                            marks_untimed(job->selection),
                            .number_of = memory_new(trace->functions.count, sizeof(uint32_t)),
                            .calls = memory_new(trace->functions.count, sizeof(uint64_t))};
    writer.has_failed = !writer.later[TIMES] || !writer.later[WEIGHTS];
    if (!writer.has_failed)
        write_profile(&writer);
    if (writer.has_failed)
        fail(error, "cannot write a temporary file: %s. Free some space, or select fewer calls.",
             strerror(errno));
    for (size_t i = 0; i < LATER_COLUMNS; i++)
        if (writer.later[i])
            fclose(writer.later[i]);
    untimed_free(&writer.untimed);
    map_free(&writer.stack_by_key);
    void *blocks[] = {writer.ids.pids,  writer.ids.tids,     writer.functions.items,
                      writer.number_of, writer.stacks.items, writer.called.items,
                      writer.calls};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    return !writer.has_failed;
}

const struct export_format firefox_format = {
    .name = "firefox",
    .summary = "Timeline and call tree for the Firefox Profiler",
    .ending = ".firefox.json",
    .viewer = "the Firefox Profiler",
    .max_calls = 2000000,
    .write = write_firefox,
};
