#include "view/view.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/system.h"

static const char *output_path;
static bool no_open;

/* The page shows only printable text, so other bytes take the shell's $'\xNN' form. */
static void add_word(struct bytes *line, const char *text)
{
    char *printable = text_printable(text), *word = text_shell_word(text);
    bytes_add(line, " ", 1);
    if (strcmp(printable, text) == 0) {
        bytes_add(line, word, strlen(word));
    } else {
        bytes_add(line, "$'", 2);
        for (char escape[8]; *text; text++)
            bytes_add(line, escape, sprintf(escape, "\\x%02x", (unsigned char)*text));
        bytes_add(line, "'", 1);
    }
    free(printable);
    free(word);
}

static void add_option(struct bytes *line, const struct cli_option *option, const char *value)
{
    bytes_add(line, " --", 3);
    bytes_add(line, option->name, strlen(option->name));
    if (value)
        add_word(line, value);
}

static void add_selector(struct bytes *line, const struct cli_option *option)
{
    char value[64];
    if (option->type == OPTION_LIST) {
        const text_list *list = option->target;
        for (size_t i = 0; i < list->count; i++)
            add_option(line, option, list->items[i]);
    } else if (option->type == OPTION_FLAG) {
        if (*(const bool *)option->target)
            add_option(line, option, NULL);
    } else if (option->type == OPTION_CHOICE) {
        const char *choice = option->value;
        for (int i = 0; i < *(const int *)option->target; i++)
            choice += strcspn(choice, "|") + 1;
        snprintf(value, sizeof value, "%.*s", (int)strcspn(choice, "|"), choice);
        if (choice != option->value)
            add_option(line, option, value);
    } else if (*(const uint64_t *)option->target) {
        snprintf(value, sizeof value, "%" PRIu64 "%s", *(const uint64_t *)option->target,
                 option->type == OPTION_DURATION ? "ns" : "");
        add_option(line, option, value);
    }
}

/* The files and selectors of this command, but for the window, which the page adds. */
static char *arguments_without_window(const struct trace *trace)
{
    struct bytes line = {0};
    for (size_t i = 0; i < trace->files.count; i++) {
        const char *path = trace->files.items[i].path;
        char *operand = memory_format("%s%s", *path == '-' ? "./" : "", path);
        add_word(&line, operand);
        free(operand);
    }
    for (const struct cli_option *option = input_selector_options; option->name; option++)
        if (option->help && option->target != &input_selectors.from_ns &&
            option->target != &input_selectors.to_ns)
            add_selector(&line, option);
    bytes_add_text(&line, "");
    return (char *)line.items;
}

/* "out/run.ftrace" gives "run.html". */
static char *default_page(const char *trace_path)
{
    const char *name = text_base_name(trace_path), *dot = strrchr(name, '.');
    size_t length = dot && strcmp(dot, ".ftrace") == 0 ? (size_t)(dot - name) : strlen(name);
    return memory_format("%.*s.html", (int)length, name);
}

static int run(text_list operands)
{
    struct selection selection = input_open(operands.items, operands.count, SELECT_FRAMES);
    input_need_match(selection_has_calls(&selection));
    char *fallback = default_page(selection.trace->files.items[0].path);
    const char *path = output_path ? output_path : fallback;
    struct destination destination = destination_choose(path, selection.trace);
    bool is_file = destination.temporary;

    char *arguments = arguments_without_window(selection.trace);
    uint64_t size = view_write(&selection, arguments + 1, destination.stream);
    destination_close(&destination);
    if (is_file)
        say("wrote %s (%s)%s", path, text_size(size).text,
            !no_open && system_show(path) ? "" : ". Open it in a browser.");
    input_close(&selection);
    free(arguments);
    free(fallback);
    return STATUS_OK;
}

const struct command view_command = {
    .name = "view",
    .operands = "[FILE...]",
    .summary = "Write one offline web page, and open it",
    .description =
        "The page has flame graphs, a timeline for each thread, and a table of functions\n"
        "with their callers and callees. It needs no network and no server.\n",
    .options =
        (const struct cli_option[]){
            {"output", 'o', OPTION_TEXT, &output_path, "PAGE",
             "Where to write (default: the trace's name with .html)"},
            {"no-open", 0, OPTION_FLAG, &no_open, NULL, "Do not open the page on the desktop"},
            {0},
        },
    .takes_selectors = true,
    .run = run,
};
