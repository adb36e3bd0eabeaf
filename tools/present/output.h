/* What the commands' output has in common: its format, and its manners on a terminal. */
#ifndef FTRACE_PRESENT_OUTPUT_H
#define FTRACE_PRESENT_OUTPUT_H

#include <stdio.h>

#include "trace/trace.h"

enum output_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_JUNIT, FORMAT_MARKDOWN };
extern int output_format;
extern bool output_full_names;

/* Text and Markdown are for people, and have the lines and notes below. */
static inline bool output_is_prose(void)
{
    return output_format == FORMAT_TEXT || output_format == FORMAT_MARKDOWN;
}

/* The initial value of a --limit option. */
#define LIMIT_NOT_GIVEN UINT64_MAX
/* How many of `count` rows to show: `limit`, all for 0, and by default `on_terminal` there and in
 * Markdown, or else all. */
size_t output_limit(uint64_t limit, size_t count, size_t on_terminal);

/* The columns that a line may take: $COLUMNS, the terminal's width, or else SIZE_MAX. */
size_t output_width(void);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_BAD };
/* The escape sequence that starts it, or "" without a terminal or with NO_COLOR. */
const char *output_style(enum style style);

/* Prints words from column `indent` to column `width`, on as many lines as it takes. */
void output_wrapped(const char *text, size_t indent, size_t width);

/* In prose only: a paragraph of users' text, escaped and wrapped. */
__attribute__((format(printf, 2, 3))) void output_line(enum style style, const char *format, ...);
/* In text only: an empty line. */
void output_gap(void);
/* As output_line(), for the notes at the end. */
__attribute__((format(printf, 1, 2))) void output_note(const char *format, ...);
/* Notes how many rows --limit left out, if any. */
void output_note_limit(size_t left_out);

/* A function's name as text shows it, marked if it is not native, and indented for `depth`. Past a
 * screenful the indentation starts again behind the depth as a number, so a line's length is
 * bounded. The result lasts until the next call. */
const char *output_function(const struct trace_function *function, uint32_t depth,
                            const char *before, const char *after);
/* Fits a printable label, such as output_function() gives, into `width` columns, of which a name
 * loses its inside first. With SIZE_MAX, only a long C++ name is shortened. The caller frees it. */
char *output_fit(const char *label, size_t width);
/* A function's name for a sentence: printable, and fitted to no width. The caller frees it. */
char *output_name(const char *name);
/* The same, with the indentation and marks of output_function(). */
char *output_marked_name(const struct trace_function *function, uint32_t depth);
/* "file.c:12". The result lasts until the next call. */
const char *output_place(const struct trace_function *function);

/* Exits if standard output could not be written. */
void output_check(void);

#endif
