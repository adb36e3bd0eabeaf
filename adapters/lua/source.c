#include "lua/source.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/table.h"

struct source {
    char *path, *text;
    char **lines; /* each ends in a NUL */
    size_t line_count;
};

/* Only a regular file: reading a pipe would take the program's input. */
static char *read_file(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return NULL;
    char *text = reallocate(NULL, (size_t)status.st_size + 1);
    text[fread(text, 1, (size_t)status.st_size, file)] = 0;
    fclose(file);
    return text;
}

/* As in Lua's lexer, a line ends in LF, CR, or one of each. */
static void split_lines(struct source *source)
{
    size_t capacity = 0;
    for (char *at = source->text; at && *at;) {
        if (source->line_count == capacity) {
            capacity = 2 * capacity + 16;
            source->lines = reallocate(source->lines, capacity * sizeof *source->lines);
        }
        source->lines[source->line_count++] = at;
        char *end = at + strcspn(at, "\r\n");
        at = !*end ? end : end + 1 + (end[1] == (*end == '\r' ? '\n' : '\r'));
        *end = 0;
    }
}

struct source *source_open(const char *origin)
{
    struct source *source = allocate(sizeof *source);
    if (*origin == '@') {
        source->path = realpath(origin + 1, NULL);
        source->text = source->path ? read_file(source->path) : NULL;
    } else if (*origin != '=') {
        source->text = strdup(origin);
    }
    split_lines(source);
    return source;
}

void source_close(void *pointer)
{
    struct source *source = pointer;
    free(source->path);
    free(source->text);
    free(source->lines);
    free(source);
}

const char *source_path(const struct source *source)
{
    return source->path;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == ':';
}

/* The next `function` keyword outside quotes and comments, or NULL. */
static const char *find_keyword(const char *at)
{
    while (*at && strncmp(at, "--", 2) != 0) {
        const char *start = at++;
        if (*start == '"' || *start == '\'') {
            while (*at && *at != *start)
                at += *at == '\\' && at[1] ? 2 : 1;
            at += *at != 0;
        } else if (is_in_name(*start)) {
            while (is_in_name(*at))
                at++;
            if (at - start == 8 && strncmp(start, "function", 8) == 0)
                return start;
        }
    }
    return NULL;
}

static const char *before_spaces(const char *line, const char *at)
{
    while (at > line && isspace((unsigned char)at[-1]))
        at--;
    return at;
}

bool source_name(const struct source *source, int line, char name[NAME_SIZE])
{
    if (line < 1 || (size_t)line > source->line_count)
        return false;
    const char *text = source->lines[line - 1], *keyword = find_keyword(text);
    if (!keyword || find_keyword(keyword + 8))
        return false;
    const char *start = keyword + 8 + strspn(keyword + 8, " \t"), *end = start;
    while (is_in_name(*end))
        end++;
    const char *before = before_spaces(text, keyword);
    if (start == end && before > text && before[-1] == '=') { /* NAME = function */
        start = end = before_spaces(text, before - 1);
        while (start > text && is_in_name(start[-1]))
            start--;
        while (start < end && *start == '.') /* list[1].NAME */
            start++;
    }
    snprintf(name, NAME_SIZE, "%.*s", (int)(end - start), start);
    return true;
}
