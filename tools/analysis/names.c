#include "analysis/names.h"

#include <stdio.h>

#include "analysis/near.h"
#include "base/bytes.h"
#include "base/search.h"
#include "base/text.h"
#include "naming/brief.h"
#include "naming/quote.h"

/* The index only narrows what the rule is shown. A function has an entry for each of its literals,
 * for the keys of its name and short name, and for its place alone, which has the empty key. */
struct name_entry {
    uint32_t text, base_name; /* hashes; that of a key is one more than that of its text */
    uint32_t line, function;
};

/* The same for all the ways to write one text: with other spaces, or with escapes. */
static uint32_t hash_text(struct span text)
{
    char *raw = memory_text(text.at, span_size(text)), *printable = text_printable(raw);
    uint32_t hash = 0x811c9dc5;
    for (const char *at = printable; *at; at++)
        if (*at != ' ')
            hash = (hash ^ (unsigned char)*at) * 0x01000193;
    free(printable);
    free(raw);
    return hash;
}

static char *unquoted(struct span written)
{
    if (!quote_is_whole(written))
        return memory_text(written.at, span_size(written));
    char *text = memory_new(span_size(written), 1), *to = text;
    for (struct span rest = {written.at + 1, written.end - 1}; span_size(rest);)
        to += quote_take(&rest, to);
    return text;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_entries(const void *left, const void *right)
{
    const struct name_entry *a = left, *b = right;
    int order = compare_numbers(a->text, b->text);
    order = order ? order : compare_numbers(a->base_name, b->base_name);
    order = order ? order : compare_numbers(a->line, b->line);
    return order ? order : compare_numbers(a->function, b->function);
}

/* Escapes have backslashes, and so do the paths of Windows. */
static uint32_t hash_base_name(const char *path)
{
    char *printable = text_printable(path);
    uint32_t hash = hash_text(span_of(text_base_name(printable)));
    free(printable);
    return hash;
}

struct names names_index(const struct trace *trace)
{
    struct names names = {.trace = trace};
    ARRAY_RESERVE(names.entries, 3 * trace->functions.count);
    for (uint32_t i = 0; i < trace->functions.count; i++) {
        struct named function = names_describe(&trace->functions.items[i]);
        struct span texts[6];
        size_t literals = name_literals(&function, texts), count = literals;
        texts[count++] = span_of("");
        if (!function.is_guest)
            texts[count++] = name_key(texts[0]);
        if (literals == 3)
            texts[count++] = name_key(texts[1]);
        struct name_entry entry = {0, hash_base_name(function.file), function.line, i};
        while (count--) {
            entry.text = hash_text(texts[count]) + (count >= literals);
            *ARRAY_ADD(names.entries) = entry;
        }
    }
    qsort(names.entries.items, names.entries.count, sizeof *names.entries.items, compare_entries);
    return names;
}

void names_free(struct names *names)
{
    free(names->entries.items);
}

struct lookup {
    struct name_query query;
    struct name_search search;
    function_list functions;
    bool wants_all; /* even of an ambiguous name */
};

static bool is_literal(const struct name_search *search)
{
    return search->count && search->rank < 2 * FIT_WHOLE;
}

static void consider(struct name_search *search, const struct named *function, uint32_t index,
                     function_list *best)
{
    enum name_verdict verdict = name_search_consider(search, function);
    if (verdict == NAME_REPLACES)
        best->count = 0;
    if (verdict != NAME_MISSES)
        *ARRAY_ADD(*best) = index;
}

static void try_entries(const struct names *names, struct lookup *lookup,
                        const struct name_reading *reading, uint32_t hash)
{
    char *file = unquoted(reading->file);
    struct name_entry key = {hash, *file ? hash_base_name(file) : 0, *file ? reading->line : 0, 0};
    const struct name_entry *entry = names->entries.items, *end = entry + names->entries.count;
    entry += search_before(&key, entry, names->entries.count, sizeof key, compare_entries);
    for (; entry < end && entry->text == hash && (!*file || entry->base_name == key.base_name) &&
           (!key.line || entry->line == key.line);
         entry++) {
        const struct name_search *search = &lookup->search;
        if (!lookup->wants_all && search->is_ambiguous && !search->rank &&
            search->count == NAME_CHOICES)
            break;
        struct named function = names_describe(&names->trace->functions.items[entry->function]);
        consider(&lookup->search, &function, entry->function, &lookup->functions);
    }
    free(file);
}

static int compare_functions(const void *left, const void *right)
{
    return compare_numbers(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void look_up(const struct names *names, const char *text, struct lookup *lookup)
{
    name_query_read(&lookup->query, span_of(text), false);
    lookup->search = (struct name_search){.query = &lookup->query};
    const struct name_reading *readings = lookup->query.readings;
    for (size_t i = 0; i < lookup->query.count; i++) {
        try_entries(names, lookup, &readings[i], hash_text(readings[i].name));
        char *name = quote_is_whole(readings[i].name) ? unquoted(readings[i].name) : NULL;
        if (name)
            try_entries(names, lookup, &readings[i], hash_text(span_of(name)));
        free(name);
    }
    bool is_found = is_literal(&lookup->search);
    for (size_t i = 0; i < lookup->query.count && !is_found; i++)
        if (span_size(readings[i].key) || !span_size(readings[i].name))
            try_entries(names, lookup, &readings[i], hash_text(readings[i].key) + 1);

    function_list *list = &lookup->functions;
    ARRAY_RESERVE(*list, 1);
    qsort(list->items, list->count, sizeof *list->items, compare_functions);
    size_t distinct = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!distinct || list->items[distinct - 1] != list->items[i])
            list->items[distinct++] = list->items[i];
    list->count = distinct;
}

function_list names_matches(const struct names *names, const char *text)
{
    struct lookup lookup = {.wants_all = true};
    look_up(names, text, &lookup);
    return lookup.functions;
}

/* What a file of expectations would take for a comment, an edge or a blank. */
static const char *const unseen[][2] = {
    {"\ufeff", "\\ufeff"}, {"\u00a0", "\\u00a0"}, {"\u200b", "\\u200b"}};

static bool needs_quotes(const char *text, const char *printable)
{
    if (!*text || strchr("# ", *text) || text[strlen(text) - 1] == ' ' || strchr(text, '"') ||
        strcmp(text, printable) != 0 || name_find_arrow(text))
        return true;
    for (const char *mark = text; (mark = strchr(mark, '#')); mark++)
        if (strchr(" 0123456789", mark[-1]))
            return true;
    for (size_t i = 0; i < COUNT_OF(unseen); i++)
        if (strstr(text, unseen[i][0]))
            return true;
    return false;
}

static char *quoted(const char *text, bool always)
{
    char *printable = text_printable(text);
    if (!always && !needs_quotes(text, printable))
        return printable;
    free(printable);
    struct bytes escaped = {0};
    bytes_print(&escaped, "\"");
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(unseen) && strncmp(text, unseen[i][0], strlen(unseen[i][0])) != 0)
            i++;
        if (i < COUNT_OF(unseen))
            bytes_print(&escaped, "%s", unseen[i][1]);
        else
            bytes_print(&escaped, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
        text += i < COUNT_OF(unseen) ? strlen(unseen[i][0]) : 1;
    }
    bytes_print(&escaped, "\"");
    printable = text_printable((const char *)escaped.items);
    free(escaped.items);
    return printable;
}

char *names_unique(const struct names *names, uint32_t function)
{
    enum { SHORT, FULL, QUOTED, FORMS };
    enum { NOWHERE, BASE_NAME, PATH, BASE_NAME_AND_LINE, PATH_AND_LINE, PLACES };
    const struct trace_function *wanted = &names->trace->functions.items[function];
    char *text = NULL;
    for (int attempt = 0, is_unique = false; attempt < FORMS * PLACES && !is_unique; attempt++) {
        int form = attempt % FORMS, place = attempt / FORMS;
        free(text);
        text = quoted(form == SHORT ? wanted->short_name : wanted->name, form == QUOTED);
        if (place) {
            char *file =
                quoted(place % 2 ? text_base_name(wanted->file) : wanted->file, form == QUOTED);
            char *name = text;
            text = place > PATH && wanted->line
                       ? memory_format("%s:%u:%s", file, wanted->line, name)
                       : memory_format("%s:%s", file, name);
            free(name);
            free(file);
        }
        struct lookup lookup = {0};
        look_up(names, text, &lookup);
        is_unique = lookup.functions.count == 1 && lookup.functions.items[0] == function;
        free(lookup.functions.items);
    }
    return text;
}

static void fail_unknown(const struct names *names, const char *text,
                         const struct name_query *query, struct error *error)
{
    const struct name_reading *reading = &query->readings[query->count ? query->count - 1 : 0];
    char *bare = memory_text(reading->name.at, span_size(reading->name));
    function_list elsewhere = names_matches(names, bare);
    if (elsewhere.count) {
        const struct trace_function *found = &names->trace->functions.items[elsewhere.items[0]];
        fail(error, "no function is named '%s'. There is a %s at %s:%u.", text, bare, found->file,
             found->line);
    } else if (query->count && !*bare) {
        fail(error, "no function begins at %s.%s", text, name_absence(query));
    } else {
        /* The choices are namesakes with other scopes or types, or else names that look alike. */
        char *key = memory_text(reading->key.at, span_size(reading->key));
        function_list namesakes = names_matches(names, key);
        struct near near = near_begin(bare, namesakes.count > 0);
        for (size_t i = 0; i < namesakes.count; i++)
            near_consider(&near, names->trace->functions.items[namesakes.items[i]].name);
        for (size_t i = 0; i < names->trace->functions.count && !namesakes.count; i++)
            near_consider(&near, names->trace->functions.items[i].short_name);
        fail(error, "no function is named '%s'.%s", text, name_absence(query));
        near_fail(&near, error);
        free(namesakes.items);
        free(key);
    }
    free(elsewhere.items);
    free(bare);
}

static void fail_ambiguous(const struct names *names, const char *text, const struct lookup *lookup,
                           bool takes_sums, struct error *error)
{
    if (takes_sums && name_could_sum(&lookup->search))
        fail(error,
             "'%s' names several functions. Write '%s(*)' for their sum, or one such as:", text,
             text);
    else
        fail(error, "'%s' names several functions. Write one such as:", text);
    for (size_t i = 0; i < MIN(lookup->functions.count, NAME_CHOICES); i++) {
        const struct trace_function *function =
            &names->trace->functions.items[lookup->functions.items[i]];
        char *choice = names_unique(names, lookup->functions.items[i]), brief[BRIEF_SIZE];
        if (strlen(choice) > BRIEF_WIDTH && function->kind != FUNCTION_GUEST && function->line &&
            brief_for_message(brief, function->name)) {
            free(choice);
            choice =
                memory_format("%s:%u:%s", text_base_name(function->file), function->line, brief);
        }
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "\n%s", choice);
        free(choice);
    }
}

static function_list find(const struct names *names, const char *text, bool takes_sums,
                          struct error *error)
{
    struct lookup lookup = {0};
    look_up(names, text, &lookup);
    char *printable = text_printable(text);
    if (!lookup.functions.count) {
        fail_unknown(names, printable, &lookup.query, error);
    } else if (takes_sums ? lookup.search.is_ambiguous : lookup.functions.count > 1) {
        fail_ambiguous(names, printable, &lookup, takes_sums, error);
        lookup.functions.count = 0;
    }
    free(printable);
    return lookup.functions;
}

bool names_find_all(const struct names *names, const char *text, function_list *functions,
                    struct error *error)
{
    *functions = find(names, text, true, error);
    return functions->count;
}

bool names_find(const struct names *names, const char *text, uint32_t *function,
                struct error *error)
{
    function_list found = find(names, text, false, error);
    *function = found.items[0];
    free(found.items);
    return found.count;
}

bool names_select(const struct trace *trace, const char *pattern, bool *matched)
{
    struct name_query query;
    name_query_read(&query, span_of(pattern), true);
    struct name_search search = {.query = &query};
    function_list best = {0};
    bool found = false;
    for (uint32_t i = 0; i < trace->functions.count; i++) {
        struct named function = names_describe(&trace->functions.items[i]);
        function.is_sampled = false; /* a selector takes those too */
        enum name_fit fit = name_fit(&query, &function);
        found |= fit != FIT_NONE;
        matched[i] |= fit == FIT_GLOB;
        if (fit < FIT_GLOB)
            consider(&search, &function, i, &best);
    }
    for (size_t i = 0; i < best.count; i++)
        matched[best.items[i]] = true;
    free(best.items);
    return found;
}
