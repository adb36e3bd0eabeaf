/* Opens and replays any bytes as a file of either kind. Checksums are ignored in this build. */
#include <stdio.h>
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
    }
    trace_close(trace);
    close(file);
    return 0;
}
