#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cli/expectations_file.h"
#include "cli/gate.h"
#include "cli/input.h"
#include "present/json.h"
#include "present/junit.h"
#include "present/result.h"
#include "present/system.h"
#include "present/table.h"

enum { UNKNOWN_NAMES_SHOWN = 20, FAILURES_WITH_CALLERS = 100 };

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
     "Set each == in FILE to the actual count, follow renamed functions, and check the rest"},
    GATE_OPTIONS,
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
    struct error first;
    for (size_t i = 0; i < checks.count && unknown < UNKNOWN_NAMES_SHOWN; i++) {
        struct check *check = &checks.items[i];
        struct error error, placed;
        if (counts_find(counts, check->expectation.subject, &check->actual, &error))
            continue;
        if (check->path)
            fail(&placed, "%s:%zu: %s", check->path, check->line, error.message);
        else
            placed = error;
        say("%s", placed.message);
        if (!unknown++)
            first = placed;
    }
    if (unknown) {
        message_on_death(first.message);
        stop();
    }
}

/* "Callers: a (3), b (1)." for a function whose callers the trace knows, or else "". */
static char *describe_callers(struct counts *counts, const char *subject)
{
    enum { SHOWN = 5 };
    struct edges callers = counts_callers(counts, subject);
    struct bytes text = {0};
    bytes_print(&text, "%s", callers.count ? "Callers: " : "");
    for (size_t i = 0; i < MIN(callers.count, SHOWN); i++) {
        uint32_t caller = callers.items[i].caller;
        char *name = output_name(caller == NO_FUNCTION
                                     ? "untraced code"
                                     : counts->selection->trace->functions.items[caller].name);
        bytes_print(&text, "%s%s (%s)", i ? ", " : "", name,
                    text_count(callers.items[i].calls).text);
        free(name);
    }
    if (callers.count > SHOWN)
        bytes_print(&text, ", and %s more", text_count(callers.count - SHOWN).text);
    bytes_print(&text, "%s", callers.count ? "." : "");
    free(callers.items);
    return (char *)text.items;
}

/* Finding callers takes a pass over the edges, so only the first failures get them. */
static void print_check(struct table *table, struct counts *counts, const struct check *check,
                        bool holds, bool with_callers)
{
    const struct expectation *expected = &check->expectation;
    char *text = memory_format("%s %s %" PRIu64, expected->subject,
                               relation_symbol(expected->relation), expected->count);
    char *place =
        check->path ? memory_format("%s:%zu", check->path, check->line) : memory_text("", 0);
    char *callers = with_callers ? describe_callers(counts, expected->subject) : memory_text("", 0);
    char *failure = memory_format("expected %s, but it was %" PRIu64 ".%s%s", text, check->actual,
                                  *callers ? " " : "", callers);
    struct cell cells[] = {cell_text(text),
                           cell_count(expected->count),
                           cell_count(check->actual),
                           cell_bool(holds),
                           cell_if(check->path, cell_text(check->path)),
                           cell_if(check->path, cell_id(check->line)),
                           cell_text(place),
                           cell_text(callers + strcspn(callers, " ") + (*callers != 0))};
    if (output_format == FORMAT_JUNIT)
        junit_add((struct junit_case){text, check->path, check->line,
                                      holds ? JUNIT_PASSED : JUNIT_FAILED, failure});
    else if (output_format == FORMAT_TEXT && !holds)
        output_line(STYLE_BAD, "%s%sFAILED: %s", place, *place ? ": " : "", failure);
    else if (!output_is_prose() || !holds)
        table_add(table, cells, STYLE_PLAIN);
    free(failure);
    free(callers);
    free(place);
    free(text);
}

static bool print_checks(struct counts *counts, check_list checks)
{
    static const struct column columns[] = {{"expectation", "Failed expectation", 0, true},
                                            {"expected"},
                                            {"actual", "Actual"},
                                            {"passed"},
                                            {"file"},
                                            {"line"},
                                            {NULL, "Place", 0, true},
                                            {NULL, "Callers", 0, true}};
    size_t held = 0;
    for (size_t i = 0; i < checks.count; i++)
        held += expectation_holds(&checks.items[i].expectation, checks.items[i].actual);
    bool passed = held == checks.count,
         is_data = output_format == FORMAT_JSON || output_format == FORMAT_CSV;
    bool has_table = is_data || (output_format == FORMAT_MARKDOWN && !passed);

    result_begin();
    struct table table = {0};
    if (has_table)
        table = table_begin(counts->selection, "expectations", columns, COUNT_OF(columns));
    for (size_t i = 0, failures = 0; i < checks.count; i++) {
        bool holds = expectation_holds(&checks.items[i].expectation, checks.items[i].actual);
        print_check(&table, counts, &checks.items[i], holds,
                    !holds && !is_data && failures++ < FAILURES_WITH_CALLERS);
    }
    if (has_table)
        table_end(&table);
    if (checks.count)
        output_line(passed ? STYLE_GOOD : STYLE_PLAIN, "Expectations met: %s of %s.",
                    text_count(held).text, text_count(checks.count).text);
    if (output_format == FORMAT_JSON)
        json_bool("passed", passed);
    if (output_format == FORMAT_JUNIT)
        junit_write("ftrace check");
    result_end(counts->selection);
    return passed;
}

static int run(text_list operands)
{
    gate_begin("ftrace check");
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
    gate_need_sound(&selection);
    if (update_path)
        expectations_rebind(update_path, &counts, &checks);
    find_counts(&counts, checks);
    if (update_path && !expectations_update(update_path, old_text, &checks))
        say("%s is unchanged.", update_path);
    if (write_path)
        say("expectations written to %s: %s.", write_path,
            text_count(expectations_write(write_path, &counts, with_edges)).text);
    bool passed = print_checks(&counts, checks);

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
        "signature; 'f(*)' is a sum over overloads and instances. Exits 1 if an\n"
        "expectation fails, and 2 if a count cannot be known: a name is unknown,\n"
        "ambiguous or was not recorded, or the trace is incomplete or has no calls.\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
