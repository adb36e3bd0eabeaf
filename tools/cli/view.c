#include "view/view.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/spell.h"
#include "present/destination.h"
#include "present/message.h"
#include "present/system.h"

#define NO_PORT UINT64_MAX

static const char *output_path;
static bool no_open, serves, embeds_source, compares;
static uint64_t port = NO_PORT;

/* Each word has a space before it. */
static char *spell_files(const struct trace *trace)
{
    struct bytes line = {0};
    assert(trace->files.count);
    for (size_t i = 0; i < trace->files.count; i++) {
        const char *path = trace->files.items[i].path;
        char *operand = memory_format("%s%s", *path == '-' ? "./" : "", path);
        spell_word(&line, operand);
        free(operand);
    }
    return (char *)line.items;
}

/* Likewise. The page adds the window. */
static char *spell_selectors(void)
{
    struct bytes line = {0};
    bytes_print(&line, "%s", "");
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

static void write_page(const struct view *view)
{
    const struct trace *trace = view->selection->trace;
    char *fallback = default_page(trace->files.items[0].path);
    const char *path = output_path ? output_path : fallback;
    if (view->old && destination_is(path, view->old->trace->files.items[0].path))
        die("%s is an input. Choose another --output.", path);
    struct destination destination = destination_choose(path, trace);
    bool is_file = destination.temporary;
    struct view_result result = view_write(view, destination.stream);
    destination_close(&destination);
    if (is_file)
        say("wrote %s (%s)%s%s", path, text_size(result.size).text,
            !no_open && system_show(path) ? "." : ". Open it in a browser.",
            result.merges ? "\nIts timeline merges short calls. With --serve it zooms to each."
                          : "");
    free(fallback);
}

static void announce(const char *address, const char *file)
{
    say("serving until Ctrl-C.%s",
        !no_open && file && system_show(file) ? "" : " Open this address in a browser:");
    puts(address);
    fflush(stdout);
}

static void check_usage(text_list operands)
{
    if (port != NO_PORT && !serves)
        options_reject("--port needs --serve.");
    if (port != NO_PORT && port > UINT16_MAX)
        options_reject("a port is at most 65535.");
    if (serves && output_path)
        options_reject("--serve writes no file. Leave out --output.");
    if (compares && operands.count != 2)
        options_reject("--diff takes two traces: OLD and NEW.");
}

static int run(text_list operands)
{
    check_usage(operands);
    /* A function may be in only one of two runs. */
    input_selectors.may_match_nothing = compares;
    struct selection old = {0};
    if (compares)
        old = input_open(operands.items, 1, SELECT_FRAMES);
    struct selection selection =
        input_open(operands.items + compares, operands.count - compares, SELECT_FRAMES);
    input_need_match(selection_has_calls(&selection) || (compares && selection_has_calls(&old)));
    if (compares) {
        input_need_events(&old, "a flame graph");
        input_need_events(&selection, "a flame graph");
    }

    char *files = spell_files(selection.trace), *selectors = spell_selectors();
    struct view view = {&selection, old.trace ? &old : NULL, files, selectors, embeds_source};
    struct error error;
    if (!serves)
        write_page(&view);
    else if (!view_serve(&view, port == NO_PORT ? 0 : (uint16_t)port, announce, &error))
        die("%s", error.message);
    if (compares)
        input_close(&old);
    input_close(&selection);
    free(files);
    free(selectors);
    return STATUS_OK;
}

const struct command view_command = {
    .name = "view",
    .operands = "[FILE...]",
    .summary = "Write one offline web page, or serve it, and open it",
    .description =
        "The page has flame graphs, a timeline for each thread, and a table of functions\n"
        "with their callers and callees. It needs no network and no server.\n\n"
        "  ftrace view --serve\n"
        "  ftrace view --diff old.ftrace new.ftrace\n",
    .options =
        (const struct cli_option[]){
            {"output", 'o', OPTION_TEXT, &output_path, "PAGE",
             "Where to write (default: the trace's name with .html)"},
            {"serve", 0, OPTION_FLAG, &serves, NULL,
             "Serve the page on 127.0.0.1, to zoom to every call of a long run"},
            {"port", 0, OPTION_NUMBER, &port, "N", "The port to serve on (default: any)"},
            {"diff", 0, OPTION_FLAG, &compares, NULL,
             "Take two traces, OLD and NEW, and colour the flame graphs by what changed"},
            {"source", 0, OPTION_FLAG, &embeds_source, NULL,
             "Put the source of each function in the page"},
            {"no-open", 0, OPTION_FLAG, &no_open, NULL, "Do not open the page on the desktop"},
            {0},
        },
    .takes_selectors = true,
    .run = run,
};
