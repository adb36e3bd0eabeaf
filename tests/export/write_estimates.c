/* Writes to standard output a trace with a sampled clock and a sampled function, at times that a
 * real recording would not repeat. A tick is a nanosecond. The argument "outliers" adds two. */
#include <string.h>

#include "ingest/encoder.h"

static void open_frame(struct encoder *encoder, uint64_t ms, const char *name,
                       enum function_kind kind)
{
    struct trace_function function = {name, name, "app.c", "app", .line = 1, .kind = kind};
    encoder->tick = ms * 1000000;
    encoder_enter(encoder, writer_function(encoder->group->writer, &function),
                  kind != FUNCTION_SAMPLED);
}

static void close_frame(struct encoder *encoder, uint64_t ms)
{
    encoder->tick = ms * 1000000;
    encoder_close(encoder, encoder->stack.depth, CLOSE_RETURNED);
}

static void add_outlier(struct encoder *encoder, uint64_t ms, const char *name, uint64_t length)
{
    for (int calls_left = 9; calls_left--;) {
        open_frame(encoder, ms, name, FUNCTION_NATIVE);
        close_frame(encoder, calls_left ? ms : ms + length);
    }
}

int main(int argc, char **argv)
{
    struct writer_start start = {(char *[]){"app", NULL}, "host", "test",
                                 .clock = TRACE_CLOCK_SAMPLED};
    struct encoder_group group = {.writer = writer_open(stdout, &start)};
    struct encoder encoder = {0};
    encoder_init(&encoder, &group);
    encoder.identity = (struct thread_identity){1, 1, 7, 7, "app", "app"};
    writer_set_clocks(group.writer, 10000000, 10000000);

    open_frame(&encoder, 1, "main", FUNCTION_NATIVE);
    open_frame(&encoder, 2, "memcpy", FUNCTION_SAMPLED);
    close_frame(&encoder, 8);
    close_frame(&encoder, 9);
    if (argc > 1 && strcmp(argv[1], "outliers") == 0) {
        add_outlier(&encoder, 9, "met_a_late_tick", 1);
        add_outlier(&encoder, 10, "was_slow", 5);
    }

    encoder_finish(&encoder);
    struct writer_end end = {.error_ticks = 5000, .worst_error_ticks = 2000000};
    return writer_close(group.writer, &end).failure != 0;
}
