/* What a budgeted recording writes, and what the reader makes of it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/profile.h"
#include "base/bytes.h"
#include "story.h"

#include <cmocka.h>

static const char *const path = "budget.ftrace";

static struct selection selection;
static struct profile profile;

static int forget(void **unused)
{
    (void)unused;
    profile_free(&profile);
    trace_close(selection.trace);
    selection_free(&selection);
    profile = (struct profile){0};
    return 0;
}

static void choose(const char *story, uint64_t ring_bytes, struct selectors selectors)
{
    forget(NULL);
    struct trace *trace = story_open(path, story, ring_bytes);
    assert_true(selection_init(&selection, trace, &selectors, SELECT_ROWS, &(struct error){0}));
    profile = profile_build(&selection, GROUP_NONE);
}

static void read_story(const char *story)
{
    choose(story, 0, (struct selectors){0});
    assert_true(selection.trace->complete);
}

static struct profile_row row(char letter)
{
    for (size_t i = 0; i < profile.rows.count; i++)
        if (profile.rows.items[i].function == story_function(letter))
            return profile.rows.items[i];
    return (struct profile_row){0};
}

static const struct trace_function *function(char letter)
{
    return &selection.trace->functions.items[story_function(letter)];
}

static void calls_are_timed_calls_plus_counts(void **unused)
{
    (void)unused;
    read_story("+A =B =B 5 .B 10 #B7 | 10 #B5 ^B =B vC -");
    assert_int_equal(row('B').calls, 15);
    assert_int_equal(selection.trace->calls, 16);
    assert_true(function('B')->is_demoted && !function('B')->may_hide_callers);
    assert_true(function('C')->may_hide_callers && !function('A')->is_demoted);
    const struct trace_file *file = selection.trace->files.items;
    assert_float_equal(file->budget, 0.1, 1e-6);
    assert_int_equal(file->policies.count, 3);
    assert_int_equal(file->policies.items[0].ns, 5000);
    assert_int_equal(file->hiding_from_ns, 25000);
}

static void a_demoted_frame_counts_and_has_no_length(void **unused)
{
    (void)unused;
    read_story("+A +B 10 +C 10 vB | 10 - 10 -");
    assert_int_equal(row('B').calls, 1);
    assert_int_equal(row('B').durations.count, 0);
    assert_int_equal(row('C').calls, 1);
    assert_int_equal(row('C').durations.max, 20000);
    assert_int_equal(row('A').inclusive.wall, 40000);
    assert_int_equal(selection.trace->threads.items->open_at_end.count, 0);
}

static void a_ring_keeps_the_first_demotion_and_the_latest_counts(void **unused)
{
    (void)unused;
    struct bytes story = {0};
    bytes_print(&story, "+A ");
    for (int i = 0; i < 100; i++)
        bytes_print(&story, "10 vB 10 #B1 ^B =C | ");
    choose((char *)story.items, 2000, (struct selectors){0});
    free(story.items);
    assert_int_equal(selection.trace->files.items->policies.count, 1);
    assert_in_range(row('C').calls, 2, 20);
    assert_in_range(row('B').calls, row('C').calls - 1, row('C').calls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_timed_calls_plus_counts),
        cmocka_unit_test(a_demoted_frame_counts_and_has_no_length),
        cmocka_unit_test(a_ring_keeps_the_first_demotion_and_the_latest_counts),
    };
    int failures = cmocka_run_group_tests(tests, NULL, forget);
    unlink(path);
    return failures;
}
