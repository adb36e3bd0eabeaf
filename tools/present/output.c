#include "present/output.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "analysis/names.h"
#include "analysis/shorten.h"
#include "base/bytes.h"
#include "base/text.h"
#include "present/markdown.h"
#include "present/message.h"
#include "present/system.h"

enum { LONGEST_NAME = 80 };

int output_format;
bool output_full_names;

size_t output_limit(uint64_t limit, size_t count, size_t on_terminal)
{
    if (limit == LIMIT_NOT_GIVEN)
        limit = output_format == FORMAT_MARKDOWN ||
                        (output_format == FORMAT_TEXT && system_is_terminal(stdout))
                    ? on_terminal
                    : 0;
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
    if (output_format == FORMAT_MARKDOWN) {
        const char *mark = style == STYLE_PLAIN || style == STYLE_DIM ? "" : "**";
        fputs(mark, stdout);
        markdown_text(printable);
        printf("%s\n\n", mark);
    } else {
        fputs(output_style(style), stdout);
        print_words(printable, 0, output_width());
        puts(output_style(STYLE_PLAIN));
    }
    free(printable);
}

void output_line(enum style style, const char *format, ...)
{
    if (!output_is_prose())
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
    if (!output_is_prose())
        return;
    if (is_first)
        output_gap();
    is_first = false;
    va_list arguments;
    va_start(arguments, format);
    print_paragraph(STYLE_DIM, format, arguments);
    va_end(arguments);
}

void output_note_limit(size_t left_out)
{
    if (left_out)
        output_note("Rows not shown: %s. --limit 0 shows all.", text_count(left_out).text);
}

const char *output_function(const struct trace_function *function, uint32_t depth,
                            const char *before, const char *after)
{
    static const char *const marks[FUNCTION_KINDS] = {"", " [guest]", " [sampled]"};
    static struct bytes line;
    uint32_t levels = (uint32_t)MIN((MAX(output_width(), 72) - 56) / 2, 32);
    char indent[96];
    int length = sprintf(indent, "%*s", (int)(depth % levels * 2), "");
    if (depth >= levels)
        sprintf(indent + length, "[%u] ", depth);
    const char *parts[] = {indent, before, function->name,
                           function_is_zone(function) ? " [zone]" : marks[function->kind],
                           function->is_demoted ? " [estimated]" : ""};
    line.count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        bytes_add(&line, parts[i], strlen(parts[i]));
    struct named named = names_describe(function);
    if (name_is_in_variable(&named)) {
        struct span variable = name_key(span_of(function->short_name));
        bytes_print(&line, " [%.*s]", (int)span_size(variable), variable.at);
    }
    bytes_add_text(&line, after);
    return (const char *)line.items;
}

char *output_fit(const char *label, size_t width)
{
    size_t name_width = MIN(width, LONGEST_NAME);
    if (output_full_names || text_width(label) <= name_width)
        return memory_text(label, strlen(label));
    size_t indent = strspn(label, " []0123456789<->}");
    char *name = shorten_name(label + indent, name_width - MIN(indent, name_width));
    char *fitted = memory_format("%.*s%s", (int)indent, label, name);
    free(name);
    text_shorten(fitted, width);
    return fitted;
}

char *output_name(const char *name)
{
    char *printable = text_printable(name), *fitted = output_fit(printable, SIZE_MAX);
    free(printable);
    return fitted;
}

char *output_marked_name(const struct trace_function *function, uint32_t depth)
{
    return output_name(output_function(function, depth, "", ""));
}

const char *output_place(const struct trace_function *function)
{
    static char place[256];
    snprintf(place, sizeof place, function->line ? "%s:%u" : "%s",
             text_base_name(*function->file ? function->file : function->module), function->line);
    return place;
}

void output_check(void)
{
    if (ferror(stdout))
        die("cannot write the output: %s.", strerror(errno));
}
