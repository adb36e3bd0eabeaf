#include "filter.h"

#include <ctype.h>
#include <errno.h>
#include <libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "naming/glob.h"
#include "naming/rule.h"
#include "text.h"

struct rule_kind {
    const char *key;
    bool excludes, on_file;
};

struct ftrace_rule {
    const struct rule_kind *kind;
    char *text, *glob; /* as it was written, and from checked_glob() */
};

static const struct rule_kind *rule_kind_for(const char *key)
{
    static const struct rule_kind kinds[] = {
        {"include", false, false},
        {"exclude", true, false},
        {"include-file", false, true},
        {"exclude-file", true, true},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(key, kinds[i].key) == 0)
            return &kinds[i];
    return NULL;
}

bool ftrace_filter_has_key(const char *key)
{
    return rule_kind_for(key) != NULL;
}

/* A copy in which "[]", as in operator[], stands for itself. NULL if a '[' is never closed or the
 * glob ends in a backslash: it would quietly match nothing. */
static char *checked_glob(const char *glob)
{
    char *copy = xmalloc(2 * strlen(glob) + 1), *out = copy;
    for (const char *in = glob; *in; in++) {
        if ((*in == '\\' && !in[1]) || (*in == '[' && !strchr(in, ']'))) {
            free(copy);
            return NULL;
        }
        if (*in == '\\')
            *out++ = *in++;
        else if (*in == '[' && in[1] == ']')
            *out++ = '\\';
        *out++ = *in;
    }
    *out = '\0';
    return copy;
}

char *ftrace_filter_add(struct ftrace_filter *filter, const char *key, const char *glob)
{
    const struct rule_kind *kind = rule_kind_for(key);
    if (!kind)
        return ftrace_format("unknown rule '%.80s': write include, exclude, include-file or "
                             "exclude-file, then a glob",
                             key);
    if (!glob || !*glob)
        return ftrace_format("'%s' needs a glob: write %s=GLOB", key, key);
    while (kind->on_file && strncmp(glob, "./", 2) == 0)
        glob += 2;
    char *checked = checked_glob(glob);
    if (!checked)
        return ftrace_format(
            "bad glob '%s' for '%s': close each '[', or write \\[ and \\\\ for the "
            "characters themselves",
            glob, key);
    filter->rules = xrealloc(filter->rules, (filter->count + 1) * sizeof *filter->rules);
    filter->rules[filter->count++] = (struct ftrace_rule){kind, xstrdup(glob), checked};
    return NULL;
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* A line is "KEY GLOB" or "KEY=GLOB". A '#' inside a word, as in {lambda()#1}, is no comment. */
static char *add_line(struct ftrace_filter *filter, char *line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
        line += strlen(byte_order_mark);
    for (char *at = line; *at; at++)
        if (*at == '#' && (at == line || isspace((unsigned char)at[-1]))) {
            *at = '\0';
            break;
        }
    char *key = trim(line);
    if (!*key)
        return NULL;
    char *key_end = key + strcspn(key, " \t=");
    char *glob = trim(key_end);
    if (*glob == '=')
        glob = trim(glob + 1);
    *key_end = '\0';
    return ftrace_filter_add(filter, key, glob);
}

/* `text` is a line up to a line feed; carriage returns alone may divide it further. */
static char *add_lines(struct ftrace_filter *filter, char *text, size_t size)
{
    if (memchr(text, '\0', size))
        return xstrdup("this is not UTF-8 text: save the file as UTF-8");
    char *error = NULL;
    while (text && !error)
        error = add_line(filter, strsep(&text, "\r"));
    return error;
}

char *ftrace_filter_read(struct ftrace_filter *filter, const char *path)
{
    FILE *file = fopen(path, "r");
    char *line = NULL, *error = NULL;
    size_t capacity = 0, number = 0;
    for (ssize_t size; file && !error && (size = getline(&line, &capacity, file)) >= 0; number++)
        error = add_lines(filter, line, size);

    char *message = NULL;
    if (error)
        message = ftrace_format("%s:%zu: %s", path, number, error);
    else if (!file || ferror(file))
        message =
            ftrace_format("cannot read the filter file '%s': %s. Give its absolute path, since "
                          "builds change folder",
                          path, strerror(errno));
    free(error);
    free(line);
    if (file)
        fclose(file);
    return message;
}

static bool rule_matches(const struct ftrace_rule *rule,
                         const struct ftrace_source_function *function)
{
    if (rule->kind->on_file)
        return glob_fits_path(span_of(rule->glob), span_of(function->path)) ||
               glob_fits_path(span_of(rule->glob), span_of(function->file));
    struct named named = {
        .name = function->name, function->short_name, function->file, function->line};
    return name_selects(rule->text, &named) ||
           (strcmp(rule->glob, rule->text) != 0 && name_selects(rule->glob, &named));
}

bool ftrace_filter_selects(const struct ftrace_filter *filter,
                           const struct ftrace_source_function *function)
{
    bool has_includes = false, included = false;
    for (size_t i = 0; i < filter->count; i++) {
        const struct ftrace_rule *rule = &filter->rules[i];
        if (!rule->kind->excludes) {
            has_includes = true;
            included = included || rule_matches(rule, function);
        } else if (rule_matches(rule, function)) {
            return false;
        }
    }
    return included || !has_includes;
}
