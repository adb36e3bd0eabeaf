/* pprof's gzipped profile.proto: a sample for each stack, with its calls and its own time. */
#include <zlib.h>

#include "analysis/describe.h"
#include "export/protobuf.h"
#include "export/stacks.h"

/* Field numbers from profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum {
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES = 8,
    MAPPING_HAS_LINES = 9,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE = 5 };

enum { FLUSH_SIZE = 1 << 16, GZIP_WINDOW = 15 + 16 };

struct writer {
    FILE *out;
    const struct trace *trace;
    owned_texts labels;
    bool *is_written; /* by label */
    z_stream gzip;
    uint64_t strings;
    uint64_t timing; /* the index of that string, which "estimated" follows; or 0 */
    struct bytes profile, outer, inner; /* each is nested in the one before */
};

static void compress_pending(struct writer *writer, int flush)
{
    writer->gzip.next_in = writer->profile.items;
    writer->gzip.avail_in = writer->profile.count;
    do {
        uint8_t block[FLUSH_SIZE];
        writer->gzip.next_out = block;
        writer->gzip.avail_out = sizeof block;
        deflate(&writer->gzip, flush);
        fwrite(block, 1, sizeof block - writer->gzip.avail_out, writer->out);
    } while (!writer->gzip.avail_out);
    writer->gzip.next_out = NULL;
    writer->profile.count = 0;
}

static void end_field(struct writer *writer, uint32_t field)
{
    proto_nest(&writer->profile, field, &writer->outer);
    if (writer->profile.count > FLUSH_SIZE)
        compress_pending(writer, Z_NO_FLUSH);
}

/* Returns its index in the string table. */
static uint64_t add_string(struct writer *writer, const char *text)
{
    proto_text(&writer->profile, PROFILE_STRING, text);
    return writer->strings++;
}

static uint64_t write_type(struct writer *writer, uint32_t field, const char *name,
                           const char *unit)
{
    uint64_t index = add_string(writer, name);
    proto_number(&writer->outer, TYPE_NAME, index);
    proto_number(&writer->outer, TYPE_UNIT, add_string(writer, unit));
    end_field(writer, field);
    return index;
}

static void write_header(struct writer *writer, const struct selection *selection)
{
    const struct trace *trace = selection->trace;
    add_string(writer, "");
    uint64_t chosen = write_type(writer, PROFILE_SAMPLE_TYPE, "calls", "count");
    if (trace->counts_only) {
        write_type(writer, PROFILE_PERIOD_TYPE, "calls", "count");
    } else {
        uint64_t wall = write_type(writer, PROFILE_SAMPLE_TYPE, "wall", "nanoseconds");
        uint64_t cpu = write_type(writer, PROFILE_SAMPLE_TYPE, "cpu", "nanoseconds");
        chosen = selection->time == TIME_CPU ? cpu : wall;
        write_type(writer, PROFILE_PERIOD_TYPE, chosen == cpu ? "cpu" : "wall", "nanoseconds");
    }
    proto_number(&writer->profile, PROFILE_PERIOD, 1);
    proto_number(&writer->profile, PROFILE_DEFAULT_TYPE, chosen);

    const struct trace_file *file = &trace->files.items[0];
    uint64_t from = selection->options.from_ns;
    proto_number(&writer->profile, PROFILE_TIME, file->started_unix_ns - file->start_ns + from);
    proto_number(&writer->profile, PROFILE_DURATION, selection_end_ns(selection) - from);

    char *command = describe_command(file);
    proto_number(&writer->profile, PROFILE_COMMENT, add_string(writer, command));
    free(command);
    owned_texts remarks = describe_remarks(trace);
    for (size_t i = 0; i < remarks.count; i++)
        proto_number(&writer->profile, PROFILE_COMMENT, add_string(writer, remarks.items[i]));
    owned_texts_free(remarks);

    /* One mapping that claims its symbols keeps pprof from looking for binaries. */
    proto_number(&writer->outer, MAPPING_ID, 1);
    proto_number(&writer->outer, MAPPING_FILE,
                 add_string(writer, file->command.count ? file->command.items[0] : file->path));
    for (uint32_t field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
        proto_number(&writer->outer, field, true);
    end_field(writer, PROFILE_MAPPING);
}

/* A function and its one location have the same id. */
static void write_function(struct writer *writer, uint32_t id, const char *label,
                           const struct trace_function *function)
{
    proto_number(&writer->outer, FUNCTION_ID, id);
    proto_number(&writer->outer, FUNCTION_NAME, add_string(writer, label));
    proto_number(&writer->outer, FUNCTION_FILE, add_string(writer, function->file));
    proto_number(&writer->outer, FUNCTION_LINE, function->line);
    end_field(writer, PROFILE_FUNCTION);

    proto_number(&writer->outer, LOCATION_ID, id);
    proto_number(&writer->outer, LOCATION_MAPPING, 1);
    proto_number(&writer->inner, LINE_FUNCTION, id);
    proto_number(&writer->inner, LINE_NUMBER, function->line);
    proto_nest(&writer->outer, LOCATION_LINE, &writer->inner);
    end_field(writer, PROFILE_LOCATION);
}

static void write_sample(void *context, struct stack stack)
{
    static const struct trace_function left_out = {.file = ""};
    struct writer *writer = context;
    const struct trace *trace = writer->trace;
    for (const uint32_t *at = stack.functions; at < stack.functions + stack.depth; at++) {
        if (!writer->is_written[*at])
            write_function(writer, *at + 1, writer->labels.items[*at],
                           *at < trace->functions.count ? &trace->functions.items[*at] : &left_out);
        writer->is_written[*at] = true;
    }
    for (size_t i = stack.depth; i--;)
        bytes_add_number(&writer->inner, stack.functions[i] + 1);
    proto_nest(&writer->outer, SAMPLE_LOCATIONS, &writer->inner);
    bytes_add_number(&writer->inner, stack.node->calls);
    if (!trace->counts_only) {
        bytes_add_number(&writer->inner, stack.node->exclusive.wall);
        bytes_add_number(&writer->inner, stack.node->exclusive.cpu);
    }
    proto_nest(&writer->outer, SAMPLE_VALUES, &writer->inner);
    if (stack.node->is_estimated ||
        function_is_estimated(&trace->functions.items[stack.node->function])) {
        if (!writer->timing) {
            writer->timing = add_string(writer, "timing");
            add_string(writer, "estimated");
        }
        proto_number(&writer->inner, LABEL_KEY, writer->timing);
        proto_number(&writer->inner, LABEL_TEXT, writer->timing + 1);
        proto_nest(&writer->outer, SAMPLE_LABEL, &writer->inner);
    }
    end_field(writer, PROFILE_SAMPLE);
}

static bool write_pprof(const struct export_job *job, struct error *error)
{
    const struct trace *trace = job->selection->trace;
    struct writer writer = {.out = job->out, .trace = trace};
    if (deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return fail(error, "there is not enough memory to compress the profile");
    struct stacks stacks = stacks_build(job);
    write_header(&writer, job->selection);
    writer.labels = stacks_labels(trace);
    writer.is_written = memory_new(writer.labels.count, sizeof *writer.is_written);
    stacks_visit(stacks, trace, write_sample, &writer);
    compress_pending(&writer, Z_FINISH);

    deflateEnd(&writer.gzip);
    owned_texts_free(writer.labels);
    free(writer.is_written);
    free(writer.profile.items);
    free(writer.outer.items);
    free(writer.inner.items);
    return true;
}

const struct export_format pprof_format = {
    .name = "pprof",
    .summary = "Stacks for pprof and continuous-profiling servers",
    .ending = ".pb.gz",
    .binary = true,
    .takes_counts = true,
    .write = write_pprof,
};
