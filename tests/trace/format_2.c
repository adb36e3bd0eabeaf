/* What format 2 added, written through the recorder's calls and read back. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/edges.h"
#include "analysis/profile.h"
#include "analysis/tree.h"
#include "base/bytes.h"
#include "random_run.h"
#include "story.h"
#include "trace/format.h"
#include "trace/writer.h"

#include <cmocka.h>

static const char *const path = "format_2.ftrace";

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
    assert_int_equal(row('B').calls, row('C').calls);
}

static void a_ring_that_lost_counts_is_read_from_those_that_it_kept(void **unused)
{
    (void)unused;
    struct bytes story = {0};
    bytes_print(&story, "+A vB ");
    for (int i = 0; i < 100; i++)
        bytes_print(&story, "10 #B1 ");
    choose((char *)story.items, 2000, (struct selectors){0});
    free(story.items);
    assert_in_range(row('B').calls, 2, 50);
    assert_false(profile.has_unknown_calls);
    assert_int_equal(row('A').inclusive.wall, row('B').calls * 10000);
}

static uint64_t deep_story_size(int depth, int blocks)
{
    struct bytes story = {0};
    for (int i = 0; i < depth; i++)
        bytes_print(&story, "+%c 1 ", "ABC"[i * i % 7 % 3]);
    for (int i = 0; i < blocks; i++)
        bytes_print(&story, "=D 10 | ");
    read_story((char *)story.items);
    free(story.items);
    assert_int_equal(row('D').calls, blocks);
    assert_int_equal(row('A').inclusive.wall, (depth + 10 * blocks) * 1000);
    return selection.trace->files.items->size;
}

static void ten_times_the_depth_and_blocks_make_ten_times_the_file(void **unused)
{
    (void)unused;
    uint64_t size = deep_story_size(500, 50);
    assert_in_range(deep_story_size(5000, 500), 5 * size, 11 * size);
}

static void write_with_block(uint32_t type)
{
    FILE *file = fopen(path, "wb");
    struct writer *writer = writer_open(
        file, &(struct writer_start){.command = (char *[]){NULL}, .host = "", .platform = ""});
    struct bytes head = {0};
    bytes_add_text(&head, "of the future");
    writer_block(writer, type, &head, &(struct writer_part){head.items, head.count, false}, 1, 0);
    writer_note(writer, "After it.");
    writer_close(writer, &(struct writer_end){0});
    fclose(file);
    free(head.items);
}

static void an_unknown_block_is_skipped_if_optional_and_else_named(void **unused)
{
    (void)unused;
    struct error error;
    write_with_block(BLOCK_OPTIONAL | 77);
    struct trace *trace = trace_open(&path, 1, &error);
    assert_true(trace->complete);
    assert_string_equal(trace->files.items->notes.items[0], "After it.");
    trace_close(trace);

    write_with_block(77);
    assert_null(trace_open(&path, 1, &error));
    assert_non_null(strstr(error.message, "block of kind 77"));
}

/* Any words in any order, with samples that need not agree with the frames. */
static char *random_story(uint64_t state)
{
    static const char *const words[] = {"+%c",   "+%c",     "+%c",   "x%c",  "x%c", "x%c",
                                        "=%c",   "7",       "z30",   "|",    "v%c", "#%c3",
                                        "@A%ce", "!AB%cfD", "@*A%c", "!~g%c"};
    struct bytes story = {0};
    for (int i = 0; i < 3000; i++) {
        const char *word = words[random_below(&state, COUNT_OF(words))];
        const char *letters = strchr("@!", *word) ? "ABCD" : strchr("v#", *word) ? "BD1" : "ABCD01";
        for (; *word; word++)
            bytes_print(&story, "%c",
                        *word == '%' ? (word++, letters[random_below(&state, strlen(letters))])
                                     : *word);
        bytes_print(&story, " 1 ");
    }
    return (char *)story.items;
}

struct nesting {
    uint32_t depth;
    uint64_t now_ns, calls, own_wall, root_wall;
};

static void nest_enter(void *context, struct call *call)
{
    struct nesting *nesting = context;
    assert_int_equal(call->depth, nesting->depth++);
    assert_true(call->start_ns >= nesting->now_ns);
    nesting->now_ns = call->start_ns;
}

static void nest_leave(void *context, struct call *call)
{
    struct nesting *nesting = context;
    assert_int_equal(call->depth, --nesting->depth);
    assert_true(call->end_ns >= nesting->now_ns);
    assert_true(call->exclusive.cpu <= call->exclusive.wall);
    assert_true(call->exclusive.wall <= call->inclusive.wall);
    nesting->now_ns = call->end_ns;
    nesting->calls += call->flags & CALL_COUNTS;
    nesting->own_wall += call->exclusive.wall;
    nesting->root_wall += call->caller ? 0 : call->inclusive.wall;
}

static struct nesting nest(struct replay_options options)
{
    struct nesting nesting = {0};
    replay_in_order(selection.trace, &options, &(struct replay_consumer){nest_enter, nest_leave},
                    &nesting);
    assert_int_equal(nesting.depth, 0);
    assert_int_equal(nesting.own_wall, nesting.root_wall);
    return nesting;
}

static void random_stories_nest_and_add_up(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= 30; seed++) {
        char *story = random_story(seed);
        read_story(story);
        free(story);
        assert_int_equal(profile.calls, selection.trace->calls);
        struct tree tree = tree_build(&selection, seed % 2);
        struct edges edges = edges_build(&selection);
        uint64_t in_tree = 0, in_edges = 0;
        for (size_t i = 0; i < tree.count; i++)
            in_tree += tree.items[i].calls;
        for (size_t i = 0; i < edges.count; i++)
            in_edges += edges.items[i].calls;
        assert_int_equal(in_tree, profile.calls);
        assert_int_equal(in_edges, profile.calls);
        free(tree.items);
        free(edges.items);

        uint64_t timed = nest((struct replay_options){.timed_only = true}).calls;
        uint64_t middle = selection.trace->duration_ns / 2;
        assert_int_equal(nest((struct replay_options){0}).calls, timed);
        assert_int_equal(nest((struct replay_options){.to_ns = middle}).calls +
                             nest((struct replay_options){.from_ns = middle}).calls,
                         timed);
        nest((struct replay_options){.max_depth = 3});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_timed_calls_plus_counts),
        cmocka_unit_test(a_demoted_frame_counts_and_has_no_length),
        cmocka_unit_test(a_ring_keeps_the_first_demotion_and_the_latest_counts),
        cmocka_unit_test(a_ring_that_lost_counts_is_read_from_those_that_it_kept),
        cmocka_unit_test(ten_times_the_depth_and_blocks_make_ten_times_the_file),
        cmocka_unit_test(an_unknown_block_is_skipped_if_optional_and_else_named),
        cmocka_unit_test(random_stories_nest_and_add_up),
    };
    int failures = cmocka_run_group_tests(tests, NULL, forget);
    unlink(path);
    return failures;
}
