#include "export/export.h"

#include <string.h>

#include "base/bytes.h"
#include "cli/command.h"
#include "cli/input.h"
#include "present/destination.h"
#include "present/message.h"
#include "present/system.h"

static const char *format_name, *output_path = "-";
static int weight;
static struct export_job job = {.nodes = 80, .warn = say};

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), ending_length = strlen(ending);
    return length >= ending_length && strcmp(text + length - ending_length, ending) == 0;
}

static const struct export_format *choose_format(void)
{
    for (const struct export_format *const *format = export_formats; *format; format++)
        if (format_name ? strcmp((*format)->name, format_name) == 0
                        : (*format)->ending && ends_with(output_path, (*format)->ending))
            return *format;
    struct bytes names = {0};
    for (const struct export_format *const *format = export_formats; *format; format++)
        bytes_print(&names, "%s%s", (*format)->name, format[1] ? ", " : ".");
    if (format_name)
        die("'%s' is not an export format. Choose one of %s", format_name, (char *)names.items);
    die("export needs --format, with one of %s", (char *)names.items);
}

static void list_formats(void)
{
    for (const struct export_format *const *format = export_formats; *format; format++) {
        const char *ending = (*format)->ending;
        printf("  %-11s %s", (*format)->name, (*format)->summary);
        if (ending)
            printf(" (%s%s)", *ending == '.' ? "*" : "", ending);
        putchar('\n');
    }
    puts("An output name as in brackets needs no --format.");
}

static int run(text_list operands)
{
    const struct export_format *format = choose_format();
    if (format->binary && strcmp(output_path, "-") == 0 && system_is_terminal(stdout))
        die("%s is a binary format. Name a file for it with -o.", format->name);
    if (format->is_archive && strcmp(output_path, "-") == 0)
        die("%s is a set of files. Name it with -o, as in -o run%s.", format->name, format->ending);
    struct selection selection = input_open(operands.items, operands.count, SELECT_FRAMES);
    if (!format->takes_counts)
        input_need_events(&selection, format->name);
    input_need_match(selection_has_calls(&selection));

    struct destination destination = {0};
    if (!format->is_archive)
        destination = destination_choose(output_path, selection.trace);
    if (destination.stream && system_is_terminal(destination.stream))
        selection.options.progress = NULL;
    job.selection = &selection;
    job.out = destination.stream;
    job.path = output_path;
    job.by_calls = weight;
    struct error error;
    if (!export_write(format, &job, &error)) {
        destination_abandon();
        die("%s", error.message);
    }
    job.selection = NULL;
    if (destination.stream)
        destination_close(&destination);
    input_close(&selection);
    return STATUS_OK;
}

const struct command export_command = {
    .name = "export",
    .operands = "[FILE...]",
    .summary = "Write the trace for another viewer",
    .description = "Formats:\n",
    .describe_more = list_formats,
    .options =
        (const struct cli_option[]){
            {"format", 0, OPTION_TEXT, &format_name, "FORMAT", "One of the formats above"},
            {"output", 'o', OPTION_TEXT, &output_path, "FILE",
             "Where to write (default: standard output)"},
            {"weight", 0, OPTION_CHOICE, &weight, "time|calls",
             "folded: nanoseconds (default) or calls"},
            {"fold-recursion", 0, OPTION_FLAG, &job.fold_recursion, NULL,
             "folded and pprof: give a function one frame in a stack"},
            {"nodes", 0, OPTION_NUMBER, &job.nodes, "N",
             "dot: how many functions to draw (default: 80; 0 for all)"},
            {"program", 0, OPTION_TEXT, &job.program, "FILE",
             "gmon: the program that gprof will read (default: the recorded one)"},
            {0},
        },
    .takes_selectors = true,
    .run = run,
};
