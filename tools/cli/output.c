#include "cli/output.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/message.h"
#include "cli/progress.h"
#include "cli/system.h"

int output_format;

size_t output_limit(uint64_t limit, size_t count, size_t on_terminal)
{
    if (limit == LIMIT_NOT_GIVEN)
        limit = output_format == FORMAT_TEXT && system_is_terminal(stdout) ? on_terminal : 0;
    return limit ? MIN(limit, count) : count;
}

size_t output_width(void)
{
    static size_t width;
    if (!width) {
        const char *columns = getenv("COLUMNS");
        uint64_t given;
        width = columns && text_read_count(columns, &given) && given
                    ? given
                    : system_terminal_width(stdout);
        width = width ? MAX(width, 40) : SIZE_MAX;
    }
    return width;
}

const char *output_style(enum style style)
{
    static const char *const sequences[] = {"\033[0m", "\033[1m", "\033[2m", "\033[32m",
                                            "\033[31m"};
    static int coloured = -1;
    if (coloured < 0) {
        const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
        coloured = system_is_terminal(stdout) && !(no_color && *no_color) &&
                   !(terminal && strcmp(terminal, "dumb") == 0);
    }
    return coloured ? sequences[style] : "";
}

static void print_words(const char *text, size_t indent, size_t width)
{
    while (strlen(text) > width - indent) {
        size_t length = width - indent;
        while (length && text[length] != ' ')
            length--;
        if (!length && !text[length = 1 + strcspn(text + 1, " ")])
            break;
        printf("%.*s\n%*s", (int)length, text, (int)indent, "");
        text += length + 1;
    }
    fputs(text, stdout);
}

void output_wrapped(const char *text, size_t indent, size_t width)
{
    print_words(text, indent, width);
    putchar('\n');
}

static void print_paragraph(enum style style, const char *format, va_list arguments)
{
    char text[4096];
    vsnprintf(text, sizeof text, format, arguments);
    char *printable = text_printable(text);
    fputs(output_style(style), stdout);
    print_words(printable, 0, output_width());
    puts(output_style(STYLE_PLAIN));
    free(printable);
}

void output_line(enum style style, const char *format, ...)
{
    if (output_format != FORMAT_TEXT)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_paragraph(style, format, arguments);
    va_end(arguments);
}

void output_gap(void)
{
    if (output_format == FORMAT_TEXT)
        putchar('\n');
}

void output_note(const char *format, ...)
{
    static bool is_first = true;
    if (output_format != FORMAT_TEXT)
        return;
    if (is_first)
        putchar('\n');
    is_first = false;
    va_list arguments;
    va_start(arguments, format);
    print_paragraph(STYLE_DIM, format, arguments);
    va_end(arguments);
}

const char *output_function(const struct trace_function *function, uint32_t depth,
                            const char *before, const char *after)
{
    static const char *const marks[FUNCTION_KINDS] = {"", " [guest]", " [sampled]"};
    static struct bytes line;
    uint32_t levels = output_width() < 140 ? 12 : 32;
    char indent[96];
    int length = sprintf(indent, "%*s", (int)(depth % levels * 2), "");
    if (depth >= levels)
        sprintf(indent + length, "[%u] ", depth);
    const char *parts[] = {indent, before, function->name, marks[function->kind]};
    line.count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        bytes_add(&line, parts[i], strlen(parts[i]));
    bytes_add_text(&line, after);
    return (const char *)line.items;
}

const char *output_place(const struct trace_function *function)
{
    static char place[256];
    snprintf(place, sizeof place, function->line ? "%s:%u" : "%s",
             text_base_name(*function->file ? function->file : function->module), function->line);
    return place;
}

void output_begin(void)
{
    progress_clear();
    if (output_format == FORMAT_JSON)
        json_open(NULL, '{');
}

/* Each distinct problem or note of any file. */
static text_list gather_sentences(const struct trace *trace, bool problems)
{
    text_list all = {0};
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        for (size_t s = 0; s < (problems ? file->problems.count : file->notes.count); s++) {
            const char *sentence = problems ? file->problems.items[s] : file->notes.items[s];
            size_t at = 0;
            while (at < all.count && strcmp(all.items[at], sentence) != 0)
                at++;
            if (at == all.count)
                *ARRAY_ADD(all) = sentence;
        }
    }
    return all;
}

void output_end(const struct selection *selection)
{
    const struct trace *trace = selection->trace;
    text_list problems = gather_sentences(trace, true), notes = gather_sentences(trace, false);
    uint64_t error_ns = 0, worst_error_ns = 0, excluded = 0;
    for (size_t i = 0; i < trace->files.count; i++) {
        error_ns = MAX(error_ns, trace->files.items[i].error_ns);
        worst_error_ns = MAX(worst_error_ns, trace->files.items[i].worst_error_ns);
    }
    for (size_t i = 0; i < trace->functions.count; i++)
        excluded += trace->functions.items[i].excluded;

    if (worst_error_ns)
        output_note("Sampled clock: a timestamp is within %s for 99%% of the run, and %s at worst.",
                    text_duration((double)error_ns).text,
                    text_duration((double)worst_error_ns).text);
    if (excluded)
        output_note("Functions left out of the recording: %s. Their time is in their callers'.",
                    text_count(excluded).text);
    for (size_t i = 0; i < notes.count; i++)
        output_note("%s", notes.items[i]);
    if (output_format == FORMAT_JSON) {
        json_bool("complete", trace->complete);
        json_texts("problems", problems.items, problems.count);
        json_texts("notes", notes.items, notes.count);
        json_text("time", selection->time == TIME_CPU ? "cpu" : "wall");
        json_bool("raw", selection->options.raw);
        json_real("resolution_ns", selection_resolution_ns(selection));
        json_count("clock_error_ns", error_ns);
        json_count("worst_clock_error_ns", worst_error_ns);
        json_close();
    }
    free(problems.items);
    free(notes.items);
}

void output_check(void)
{
    if (ferror(stdout))
        die("cannot write the output: %s.", strerror(errno));
}
