/* Users' text made safe for each place where it is shown, and numbers as people read them.
 * Input is any bytes. Output is valid UTF-8, in which a byte that was not reads as \xNN. */
#ifndef FTRACE_BASE_TEXT_H
#define FTRACE_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A JSON string with its quotes. It is also safe inside an HTML <script> element. */
void text_write_json(FILE *out, const char *text);

/* A CSV cell that no spreadsheet takes for a formula, and that holds no control character. */
void text_write_csv(FILE *out, const char *text);

/* One line, with control and direction-changing characters escaped. The caller frees it. */
char *text_printable(const char *text);
void text_write_printable(FILE *out, const char *text);

/* One word that a shell reads back as `text`, quoted only if need be. The caller frees it. */
char *text_shell_word(const char *text);
/* Such words, with spaces between them. The caller frees it. */
char *text_shell_line(const char *const *words, size_t count);

/* The terminal columns that printable text takes. */
size_t text_width(const char *text);
/* Shortens printable text in place to `width` columns, at least 8, with "..." for its middle. */
void text_shorten(char *text, size_t width);

/* The first `length` bytes, without blanks at either end. The caller frees it. */
char *text_trimmed(const char *text, size_t length);

/* What follows the last slash or backslash. */
const char *text_base_name(const char *path);

/* Returned by value, so that `text_count(n).text` can be an argument. */
struct number_text {
    char text[32];
};

struct number_text text_count(uint64_t count); /* 1,500,490 */
struct number_text text_duration(double ns);   /* 12.3 ms */
struct number_text text_size(uint64_t bytes);  /* 18.2 MB */

/* Reads a whole number, in which commas or underscores may group the thousands. */
bool text_read_count(const char *text, uint64_t *count);

#endif
