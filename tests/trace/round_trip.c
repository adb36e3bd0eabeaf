/* Seeded random call trees, through the ingest, the file and the replay. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "random_run.h"
#include "replay/replay.h"

#include <cmocka.h>

static const char *const path = "round_trip.ftrace";

static struct trace *open_trace(void)
{
    struct error error;
    return trace_open(&path, 1, &error);
}

struct comparison {
    const struct random_run *run;
    size_t next;
};

static void expect(struct comparison *comparison, const struct call *call, bool is_entry)
{
    assert_true(comparison->next < comparison->run->events.count);
    const struct expected_event *event = &comparison->run->events.items[comparison->next++];
    assert_int_equal(call->function, event->function);
    assert_int_equal(is_entry, event->is_entry);
    assert_int_equal(is_entry ? call->start_ns : call->end_ns, event->ns);
}

static void compare_entry(void *context, struct call *call)
{
    expect(context, call, true);
}

static void compare_exit(void *context, struct call *call)
{
    expect(context, call, false);
    assert_int_equal(call->flags & ~CALL_RECURSIVE, CALL_COUNTS | CALL_WHOLE);
    assert_int_equal(call->whole.wall, call->end_ns - call->start_ns);
}

static void every_event_and_time_comes_back(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        /* The first has several blocks, and more functions than a symbol has room for. */
        struct random_run run =
            random_run_write(path, seed, seed == 1 ? 700000 : 3000 * seed, seed == 1 ? 40000 : 50);
        struct trace *trace = open_trace();
        struct comparison comparison = {&run, 0};
        replay_in_order(trace, &(struct replay_options){0},
                        &(struct replay_consumer){compare_entry, compare_exit}, &comparison);
        assert_int_equal(comparison.next, run.events.count);
        assert_int_equal(trace->calls, run.calls);
        assert_true(trace->complete);
        trace_close(trace);
        free(run.events.items);
    }
}

/* Each is weighted by the function, so that time given to the wrong one shows. */
struct sums {
    uint64_t calls, exclusive, inclusive, wholes, whole_time;
};

static void add_call(void *context, struct call *call)
{
    struct sums *sums = context;
    uint64_t weight = call->function + 1;
    sums->calls += call->flags & CALL_COUNTS ? weight : 0;
    sums->exclusive += weight * call->exclusive.wall;
    sums->inclusive += call->flags & CALL_RECURSIVE ? 0 : weight * call->inclusive.wall;
    sums->wholes += call->flags & CALL_WHOLE ? weight : 0;
    sums->whole_time += call->flags & CALL_WHOLE ? weight * call->whole.wall : 0;
}

static const struct replay_consumer summer = {NULL, add_call};

static struct sums sum_in_order(struct trace *trace, uint64_t from_ns, uint64_t to_ns)
{
    struct sums sums = {0};
    replay_in_order(trace, &(struct replay_options){.from_ns = from_ns, .to_ns = to_ns}, &summer,
                    &sums);
    return sums;
}

static void parallel_and_windowed_replays_add_up_to_the_whole(void **unused)
{
    (void)unused;
    free(random_run_write(path, 99, 900000, 50).events.items);
    struct trace *trace = open_trace();
    struct sums whole = sum_in_order(trace, 0, 0), parts[3] = {{0}}, sum = {0};
    replay_in_parallel(trace, &(struct replay_options){0}, &summer,
                       (void *[]){&parts[0], &parts[1], &parts[2]}, 3);
    for (int i = 0; i < 3; i++)
        sum = (struct sums){sum.calls + parts[i].calls, sum.exclusive + parts[i].exclusive,
                            sum.inclusive + parts[i].inclusive, sum.wholes + parts[i].wholes,
                            sum.whole_time + parts[i].whole_time};
    assert_memory_equal(&sum, &whole, sizeof sum);
    assert_int_equal(whole.wholes, whole.calls);

    for (uint64_t state = 5, i = 0; i < 4; i++) {
        uint64_t edge = 1 + random_below(&state, 1000) * (trace->duration_ns / 1000);
        struct sums before = sum_in_order(trace, 0, edge), after = sum_in_order(trace, edge, 0);
        assert_int_equal(before.calls + after.calls, whole.calls);
        assert_int_equal(before.exclusive + after.exclusive, whole.exclusive);
        assert_int_equal(before.inclusive + after.inclusive, whole.inclusive);
    }
    trace_close(trace);
}

static bool passes_as_complete(const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
    struct trace *trace = open_trace();
    if (trace)
        sum_in_order(trace, 0, 0);
    bool is_complete = trace && trace->complete;
    trace_close(trace);
    return is_complete;
}

static void no_cut_or_changed_byte_passes_as_complete(void **unused)
{
    (void)unused;
    free(random_run_write(path, 7, 200, 5).events.items);
    uint8_t bytes[4096];
    FILE *file = fopen(path, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    assert_true(passes_as_complete(bytes, size));
    for (size_t at = 0; at < size; at++) {
        assert_false(passes_as_complete(bytes, at));
        bytes[at] ^= 1 << at % 8;
        assert_false(passes_as_complete(bytes, size));
        bytes[at] ^= 1 << at % 8;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_and_time_comes_back),
        cmocka_unit_test(parallel_and_windowed_replays_add_up_to_the_whole),
        cmocka_unit_test(no_cut_or_changed_byte_passes_as_complete),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
