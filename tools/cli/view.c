#include "view/view.h"

#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/spell.h"
#include "present/destination.h"
#include "present/message.h"
#include "present/system.h"

static const char *output_path;
static bool no_open;

/* The files and selectors of this command, but for the window, which the page adds. */
static char *arguments_without_window(const struct trace *trace)
{
    struct bytes line = {0};
    for (size_t i = 0; i < trace->files.count; i++) {
        const char *path = trace->files.items[i].path;
        char *operand = memory_format("%s%s", *path == '-' ? "./" : "", path);
        spell_word(&line, operand);
        free(operand);
    }
    for (const struct cli_option *option = input_selector_options; option->name; option++)
        if (option->help && option->target != &input_selectors.from_ns &&
            option->target != &input_selectors.to_ns)
            spell_option(&line, option);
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
