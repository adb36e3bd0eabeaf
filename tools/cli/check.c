#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/expectations_file.h"
#include "cli/input.h"
#include "present/json.h"
#include "present/message.h"
#include "present/result.h"
#include "present/system.h"
#include "present/table.h"

enum { UNKNOWN_NAMES_SHOWN = 20 };

static text_list expect_paths;
static const char *write_path, *update_path;
static bool with_edges;

static const struct cli_option options[] = {
    {"expect", 'e', OPTION_LIST, &expect_paths, "FILE",
     "Also check the expectations in FILE: one a line, with # for comments"},
    {"write", 0, OPTION_TEXT, &write_path, "FILE",
     "Write FILE anew, with the count of each selected function that was called"},
    {"edges", 0, OPTION_FLAG, &with_edges, NULL, "With --write: add the count of each edge"},
    {"update", 0, OPTION_TEXT, &update_path, "FILE",
     "Set each == in FILE to the actual count, keep all else, and check the rest"},
    OUTPUT_FORMAT_OPTION,
    {0},
};

/* Sorts the operands into expectations and, as the result, traces. */
static text_list read_operands(text_list operands, check_list *checks)
{
    text_list paths = {0};
    for (size_t i = 0; i < operands.count; i++) {
        const char *word = operands.items[i];
        struct check check = {0};
        if (expectation_parse(word, &check.expectation))
            *ARRAY_ADD(*checks) = check;
        else if (system_exists(word) || strstr(word, ".ftrace") || !(i || strpbrk(word, "=<>")))
            *ARRAY_ADD(paths) = word;
        else
            options_reject("'%s' is neither a trace nor an expectation, such as 'parse == 3' or "
                           "'main -> grow <= 10' with its quotes.",
                           word);
    }
    return paths;
}

/* Exits, after naming them all, if any count cannot be known. */
static void find_counts(struct counts *counts, check_list checks)
{
    size_t unknown = 0;
    for (size_t i = 0; i < checks.count && unknown < UNKNOWN_NAMES_SHOWN; i++) {
        struct check *check = &checks.items[i];
        struct error error;
        if (counts_find(counts, check->expectation.subject, &check->actual, &error))
            continue;
        unknown++;
        if (check->path)
            say("%s:%zu: %s", check->path, check->line, error.message);
        else
            say("%s", error.message);
    }
    if (unknown)
        stop();
}

static void need_complete(struct selection *selection)
{
    if (selection->trace->complete)
        return;
    input_close(selection);
    die("the counts of an incomplete trace cannot be checked. Record it again.");
}

static void print_check(struct table *table, const struct check *check, bool holds)
{
    const struct expectation *expected = &check->expectation;
    const char *relation = relation_symbol(expected->relation);
    if (output_format != FORMAT_TEXT) {
        char *text = memory_format("%s %s %" PRIu64, expected->subject, relation, expected->count);
        struct cell cells[] = {cell_text(text),
                               cell_count(expected->count),
                               cell_count(check->actual),
                               cell_bool(holds),
                               cell_if(check->path, cell_text(check->path)),
                               cell_if(check->path, cell_id(check->line))};
        table_add(table, cells, STYLE_PLAIN);
        free(text);
    } else if (!holds) {
        char *place = check->path ? memory_format("%s:%zu: ", check->path, check->line) : NULL;
        output_line(STYLE_BAD, "%sFAILED: expected %s %s %" PRIu64 ", but it was %" PRIu64 ".",
                    place ? place : "", expected->subject, relation, expected->count,
                    check->actual);
        free(place);
    }
}

static bool print_checks(const struct selection *selection, check_list checks)
{
    static const struct column columns[] = {{"expectation"}, {"expected"}, {"actual"},
                                            {"passed"},      {"file"},     {"line"}};
    result_begin();
    struct table table = {0};
    if (output_format != FORMAT_TEXT)
        table = table_begin(selection, "expectations", columns, COUNT_OF(columns));
    size_t held = 0;
    for (size_t i = 0; i < checks.count; i++) {
        bool holds = expectation_holds(&checks.items[i].expectation, checks.items[i].actual);
        print_check(&table, &checks.items[i], holds);
        held += holds;
    }
    if (output_format != FORMAT_TEXT)
        table_end(&table);
    bool passed = held == checks.count;
    if (checks.count)
        output_line(passed ? STYLE_GOOD : STYLE_PLAIN, "Expectations met: %s of %s.",
                    text_count(held).text, text_count(checks.count).text);
    if (output_format == FORMAT_JSON)
        json_bool("passed", passed);
    result_end(selection);
    return passed;
}

static int run(text_list operands)
{
    if (write_path && update_path)
        options_reject("give --write or --update, not both.");
    if (with_edges && !write_path)
        options_reject("--edges goes with --write.");
    if (update_path && !system_exists(update_path)) {
        write_path = update_path;
        update_path = NULL;
    }
    check_list checks = {0};
    ARRAY_RESERVE(checks, 1);
    text_list paths = read_operands(operands, &checks);
    for (size_t i = 0; i < expect_paths.count; i++)
        if (!update_path || strcmp(expect_paths.items[i], update_path) != 0)
            free(expectations_read(expect_paths.items[i], &checks));
    char *old_text = update_path ? expectations_read(update_path, &checks) : NULL;
    if (!checks.count && !write_path)
        options_reject("there is no expectation to check, such as 'parse == 3'.");

    struct selection selection = input_open(paths.items, paths.count, SELECT_ROWS);
    if (with_edges)
        input_need_events(&selection, "--edges");
    struct counts counts = counts_build(&selection);
    need_complete(&selection);
    find_counts(&counts, checks);
    if (update_path && !expectations_update(update_path, old_text, &checks))
        say("%s is unchanged.", update_path);
    if (write_path)
        say("expectations written to %s: %s.", write_path,
            text_count(expectations_write(write_path, &counts, with_edges)).text);
    bool passed = print_checks(&selection, checks);

    for (size_t i = 0; i < checks.count; i++)
        free(checks.items[i].expectation.subject);
    free(checks.items);
    free(old_text);
    free(paths.items);
    counts_free(&counts);
    input_close(&selection);
    return passed ? STATUS_OK : STATUS_CHECK_FAILED;
}

const struct command check_command = {
    .name = "check",
    .operands = "[FILE...] [EXPECTATION...]",
    .summary = "Assert exact call counts",
    .description =
        "Checks a function's calls, or those from one caller, with == != <= >= < or >:\n\n"
        "  ftrace check trace.ftrace 'parse == 3' 'grow <= 10' 'main -> parse == 1'\n\n"
        "Where a name is ambiguous, write 'file.c:parse', 'file.c:12:parse' or a C++\n"
        "signature. Exits 1 if an expectation fails, and 2 if a count cannot be known: a\n"
        "name is unknown, ambiguous or was not recorded, or the trace is incomplete.\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
