/* Opens and replays any bytes as a file of either kind. Checksums are ignored in this build. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ingest/raw_file.h"
#include "replay/replay.h"

static void check_call(void *trace_pointer, struct call *call)
{
    const struct trace *trace = trace_pointer;
    if (call->function >= trace->functions.count || call->thread >= trace->threads.count ||
        call->depth != (call->caller ? call->caller->depth + 1 : 0))
        abort();
}

static struct value_reader *values;

static void check_value(const struct trace *trace, const struct value *value)
{
    if (value->key >= trace->keys.count || (value->text && strlen(value->text) > 1 << 29))
        abort();
}

static void check_values(void *trace, struct call *call)
{
    struct call_values found = value_reader_get(values, call->id);
    for (size_t i = 0; i < found.count; i++)
        check_value(trace, &found.items[i]);
    if (found.result)
        check_value(trace, found.result);
}

static void check_reading(void *trace, const struct counter_reading *reading)
{
    check_value(trace, &reading->value);
    if (reading->process >= ((const struct trace *)trace)->processes.count)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("trace", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct error error;
    struct trace *trace = trace_open_with(&(const char *){path}, 1, &raw_file_converter, &error);
    if (trace) {
        const struct replay_consumer consumer = {check_call, check_call};
        struct replay_options window = {
            .from_ns = trace->duration_ns / 3, .to_ns = trace->duration_ns / 2, .max_depth = 2};
        replay_in_order(trace, &(struct replay_options){0}, &consumer, trace);
        replay_in_parallel(trace, &window, &consumer, &(void *){trace}, 1);
        if ((values = value_reader_open(trace)))
            replay_in_order(trace, &(struct replay_options){0},
                            &(struct replay_consumer){NULL, check_values}, trace);
        value_reader_close(values);
        value_visit_counters(trace, check_reading, trace);
    }
    trace_close(trace);
    close(file);
    return 0;
}
