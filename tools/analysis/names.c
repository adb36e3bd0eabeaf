#include "analysis/names.h"

#include <stdio.h>
#include <string.h>

#include "analysis/near.h"
#include "base/search.h"
#include "base/text.h"

/* Texts are kept printable, as users see and copy them. */
struct spelling {
    char *name, *file;
    const char *base_name; /* within `file` */
    uint32_t line, function;
    /* Of equal names, only those of the lowest rank match: C's `parse` hides `parse(int)`. */
    enum { RANK_NAME, RANK_SHORT_NAME, RANK_SAMPLED } rank;
};

/* An empty `file` and a zero `line` match any. */
struct query {
    const char *name, *file;
    uint32_t line;
};

enum { CHOICES_SHOWN = 6 };

/* The best matches, or as many as it takes to show that there are several. */
struct matches {
    uint32_t functions[CHOICES_SHOWN];
    size_t count;
};

static int compare_spellings(const void *left, const void *right)
{
    const struct spelling *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : (int)a->rank - (int)b->rank;
    order = order ? order : strcmp(a->base_name, b->base_name);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

struct names names_index(const struct trace *trace)
{
    struct names names = {trace, memory_new(2 * trace->functions.count, sizeof *names.spellings),
                          0};
    for (uint32_t i = 0; i < trace->functions.count; i++) {
        const struct trace_function *function = &trace->functions.items[i];
        bool has_short_name = strcmp(function->name, function->short_name) != 0;
        for (int is_short = 0; is_short <= has_short_name; is_short++) {
            char *file = text_printable(function->file);
            names.spellings[names.count++] =
                (struct spelling){text_printable(is_short ? function->short_name : function->name),
                                  file,
                                  text_base_name(file),
                                  function->line,
                                  i,
                                  function->kind == FUNCTION_SAMPLED ? RANK_SAMPLED
                                  : is_short                         ? RANK_SHORT_NAME
                                                                     : RANK_NAME};
        }
    }
    qsort(names.spellings, names.count, sizeof *names.spellings, compare_spellings);
    return names;
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->spellings[i].name);
        free(names->spellings[i].file);
    }
    free(names->spellings);
}

static bool path_ends_with(const char *path, const char *end)
{
    size_t length = strlen(path), end_length = strlen(end);
    if (end_length > length || strcmp(path + length - end_length, end) != 0)
        return false;
    return end_length == length || strchr("/\\", path[length - end_length - 1]);
}

static struct matches run_query(const struct names *names, struct query query)
{
    struct matches matches = {0};
    struct spelling key = {
        .name = (char *)query.name, .base_name = text_base_name(query.file), .line = query.line};
    for (; key.rank <= RANK_SAMPLED && !matches.count; key.rank++) {
        size_t at =
            search_before(&key, names->spellings, names->count, sizeof key, compare_spellings);
        for (; at < names->count; at++) {
            const struct spelling *found = &names->spellings[at];
            if (found->rank != key.rank || strcmp(found->name, key.name) != 0 ||
                (*query.file && strcmp(found->base_name, key.base_name) != 0) ||
                (query.line && found->line != query.line) || matches.count == CHOICES_SHOWN)
                break;
            if (!*query.file || path_ends_with(found->file, query.file))
                matches.functions[matches.count++] = found->function;
        }
    }
    return matches;
}

/* Names and paths may both hold colons, so each colon is tried as the end of the place. */
static struct matches look_up(const struct names *names, const char *text)
{
    struct matches matches = run_query(names, (struct query){text, "", 0});
    for (const char *colon = strchr(text, ':'); colon && !matches.count;
         colon = strchr(colon + 1, ':')) {
        char *file = memory_text(text, (size_t)(colon - text));
        matches = run_query(names, (struct query){colon + 1, file, 0});
        char *line_colon = strrchr(file, ':'), *end = NULL;
        uint32_t line = line_colon ? (uint32_t)strtoul(line_colon + 1, &end, 10) : 0;
        if (!matches.count && line && !*end) {
            *line_colon = 0;
            matches = run_query(names, (struct query){colon + 1, file, line});
        }
        free(file);
    }
    return matches;
}

bool names_has(const struct names *names, const char *text)
{
    char *printable = text_printable(text);
    bool found = look_up(names, printable).count;
    free(printable);
    return found;
}

char *names_unique(const struct names *names, uint32_t function)
{
    const struct trace_function *wanted = &names->trace->functions.items[function];
    const char *base_name = text_base_name(wanted->file);
    char *places[] = {memory_text("", 0), memory_format("%s:", base_name),
                      memory_format("%s:", wanted->file),
                      memory_format("%s:%u:", base_name, wanted->line),
                      memory_format("%s:%u:", wanted->file, wanted->line)};
    char *text = NULL;
    for (size_t attempt = 0; attempt < 2 * COUNT_OF(places); attempt++) {
        char *raw = memory_format("%s%s", places[attempt / 2],
                                  attempt % 2 ? wanted->name : wanted->short_name);
        free(text);
        text = text_printable(raw);
        free(raw);
        struct matches matches = look_up(names, text);
        if (matches.count == 1 && matches.functions[0] == function)
            break;
    }
    for (size_t i = 0; i < COUNT_OF(places); i++)
        free(places[i]);
    return text;
}

static bool fail_unknown(const struct names *names, const char *text, struct error *error)
{
    const char *colon = strchr(text, ':');
    const char *bare = colon && colon[1] != ':' ? colon + 1 : text;
    struct matches elsewhere = look_up(names, bare);
    if (elsewhere.count) {
        const struct trace_function *found = &names->trace->functions.items[elsewhere.functions[0]];
        return fail(error, "no function is named '%s'. There is a %s in %s.", text, bare,
                    found->file);
    }
    struct near near = near_begin(bare, false);
    for (size_t i = 0; i < names->count; i++)
        near_consider(&near, names->spellings[i].name);
    fail(error, "no function is named '%s'.", text);
    return near_fail(&near, error);
}

bool names_find(const struct names *names, const char *text, uint32_t *function,
                struct error *error)
{
    char *printable = text_printable(text);
    struct matches matches = look_up(names, printable);
    *function = matches.functions[0];
    if (!matches.count)
        fail_unknown(names, printable, error);
    if (matches.count > 1) {
        fail(error, "'%s' names several functions. Write one such as:", printable);
        for (size_t i = 0; i < matches.count; i++) {
            char *choice = names_unique(names, matches.functions[i]);
            size_t used = strlen(error->message);
            snprintf(error->message + used, sizeof error->message - used, "\n%s", choice);
            free(choice);
        }
    }
    free(printable);
    return matches.count == 1;
}
