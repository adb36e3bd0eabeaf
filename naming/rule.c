#include "naming/rule.h"

#include "naming/glob.h"
#include "naming/quote.h"

static struct span path_of(const char *name)
{
    struct name_part last;
    return syntax_function(span_of(name), &last);
}

struct span name_key(struct span name)
{
    struct name_part last;
    struct span path = syntax_function(name, &last);
    if (!span_size(path))
        return path;
    struct span symbol = last.base;
    bool is_operator = span_take(&symbol, "operator") && !syntax_is_word(symbol);
    return is_operator || syntax_is_lambda(&last) ? span_of("operator") : last.base;
}

/* A * that is a whole item of a list. That of "void (*)(int)" is not. */
static bool has_wildcard(struct span path)
{
    for (struct span rest = path; span_size(rest); rest.at++) {
        struct span after = {rest.at + 1, rest.end};
        if (strchr("<(,", *rest.at) &&
            (span_take(&after, "*") || span_take(&after, SYNTAX_ELLIPSIS)) &&
            (span_take(&after, ">") || span_take(&after, ",") ||
             (span_take(&after, ")") && !span_take(&after, "(") && !span_take(&after, "["))))
            return true;
    }
    return false;
}

static void add_reading(struct name_query *query, struct span file, uint32_t line, struct span name)
{
    if (query->count == NAME_READINGS)
        return;
    struct name_part last;
    struct span path = syntax_function(name, &last);
    if (span_size(span_trimmed((struct span){path.end, name.end})))
        path.end = path.at;
    query->readings[query->count++] = (struct name_reading){file, name, line, path, name_key(path)};
    query->is_sum |= has_wildcard(path);
}

static void add_readings_in(struct name_query *query, struct span file, struct span rest)
{
    if (span_size(rest))
        add_reading(query, file, 0, rest);
    uint64_t line = 0;
    for (; span_size(rest) && *rest.at >= '0' && *rest.at <= '9' && line <= UINT32_MAX; rest.at++)
        line = 10 * line + (uint64_t)(*rest.at - '0');
    if (line && line <= UINT32_MAX &&
        (!span_size(rest) || (span_take(&rest, ":") && span_size(rest))))
        add_reading(query, file, (uint32_t)line, rest);
}

void name_query_read(struct name_query *query, struct span text, bool takes_globs)
{
    query->count = 0;
    query->takes_globs = takes_globs;
    query->is_sum = false;
    if (span_size(text))
        add_reading(query, (struct span){text.at, text.at}, 0, text);
    const char *at = quote_end(text);
    for (at = at ? at : text.at; at < text.end; at++) {
        size_t colons = 0;
        while (at + colons < text.end && at[colons] == ':')
            colons++;
        if (colons % 2 && at > text.at)
            add_readings_in(query, (struct span){text.at, at}, (struct span){at + 1, text.end});
        at += colons ? colons - 1 : 0;
    }
}

bool name_is_in_variable(const struct named *function)
{
    struct span call = span_of("operator");
    return !function->is_guest && strstr(function->name, "{lambda") &&
           span_equals(name_key(span_of(function->name)), call) &&
           !span_equals(name_key(span_of(function->short_name)), call);
}

size_t name_literals(const struct named *function, struct span literals[3])
{
    literals[0] = span_of(function->name);
    literals[1] = span_of(function->short_name);
    struct name_part last;
    if (!name_is_in_variable(function) ||
        !span_size(literals[2] = syntax_function(literals[0], &last)))
        return span_equals(literals[0], literals[1]) ? 1 : 2;
    literals[2].end = last.parameters.at;
    return 3;
}

static bool equal_but_for_spaces(struct span a, struct span b)
{
    for (;; a.at++, b.at++) {
        while (span_starts(a, " "))
            a.at++;
        while (span_starts(b, " "))
            b.at++;
        if (!span_size(a) || !span_size(b) || *a.at != *b.at)
            return !span_size(a) && !span_size(b);
    }
}

static bool is_in_file(struct span written, const char *file)
{
    struct span path = span_of(file);
    for (const char *at = path.at; at <= path.end; at++)
        if ((at == path.at || at[-1] == '/' || at[-1] == '\\') &&
            quote_spells(written, (struct span){at, path.end}))
            return true;
    return false;
}

static enum name_fit better(enum name_fit a, enum name_fit b)
{
    return a < b ? a : b;
}

/* Most functions are turned down by this, without being parsed. */
static bool has_text(const char *name, struct span key)
{
    for (; (name = strchr(name, *key.at)); name++)
        if (strncmp(name, key.at, span_size(key)) == 0)
            return true;
    return false;
}

static enum name_fit fit_as_source(const struct name_reading *reading, const struct named *function)
{
    if (function->is_guest || !span_size(reading->path) ||
        !(has_text(function->name, reading->key) || has_text(function->short_name, reading->key)))
        return FIT_NONE;
    struct name_part own;
    struct span path = syntax_function(span_of(function->name), &own);
    if (!span_size(path) || (*path.end && *path.end != ')'))
        return FIT_NONE;
    enum name_fit fit = spelling_compare(reading->path, path, NULL);
    if (name_is_in_variable(function))
        fit = better(fit, spelling_compare(reading->path, path_of(function->short_name), &own));
    return fit;
}

static enum name_fit fit_name(const struct name_query *query, const struct name_reading *reading,
                              const struct named *function)
{
    if (!span_size(reading->name))
        return FIT_WHOLE;
    if (quote_is_whole(reading->name))
        return quote_spells(reading->name, span_of(function->name)) ? FIT_EXACT : FIT_NONE;
    struct span literals[3];
    enum name_fit fit = FIT_NONE;
    for (size_t i = name_literals(function, literals); i--;) {
        if (query->takes_globs && glob_fits(reading->name, literals[i]) &&
            !span_equals(reading->name, literals[i]))
            return FIT_GLOB;
        fit = better(fit, quote_spells(reading->name, literals[i])           ? FIT_EXACT
                          : equal_but_for_spaces(reading->name, literals[i]) ? FIT_SPACES
                                                                             : FIT_NONE);
    }
    if (fit == FIT_NONE)
        fit = fit_as_source(reading, function);
    /* A sum takes in const overloads and templates as it does the others. */
    return fit >= FIT_WHOLE && fit < FIT_GLOB && query->is_sum
               ? fit | WITHOUT_CONST | WITHOUT_DETAIL
               : fit;
}

enum name_fit name_fit(const struct name_query *query, const struct named *function)
{
    enum name_fit best = FIT_NONE;
    for (const struct name_reading *reading = query->readings;
         reading < query->readings + query->count; reading++) {
        if (reading->line && reading->line != function->line)
            continue;
        enum name_fit fit = fit_name(query, reading, function);
        if (fit != FIT_NONE && span_size(reading->file) &&
            !is_in_file(reading->file, function->file))
            fit = query->takes_globs && glob_fits_path(reading->file, span_of(function->file))
                      ? FIT_GLOB
                      : FIT_NONE;
        best = better(best, fit);
    }
    return best;
}

bool name_selects(const char *pattern, const struct named *function)
{
    struct name_query query;
    name_query_read(&query, span_of(pattern), true);
    return name_fit(&query, function) != FIT_NONE;
}

bool name_is_same_function(const struct named *a, const struct named *b)
{
    return a->line == b->line && a->is_guest == b->is_guest && strcmp(a->name, b->name) == 0 &&
           strcmp(a->file, b->file) == 0;
}

static bool is_one_family(const struct named *a, const struct named *b, bool minds_lambda_numbers)
{
    struct span path = path_of(a->name);
    return !a->is_guest && !b->is_guest && span_size(path) &&
           spelling_is_one_family(path, path_of(b->name), minds_lambda_numbers);
}

/* A place or a lambda's variable names a piece of source, and so all of its instances. */
static bool adds_up(const struct name_query *query, const struct named *a, const struct named *b)
{
    if (query->is_sum)
        return is_one_family(a, b, false);
    bool is_place = !span_size(query->readings[query->count - 1].name);
    return (is_place || name_is_in_variable(a)) && a->line == b->line &&
           strcmp(a->file, b->file) == 0 && is_one_family(a, b, true);
}

static bool is_partial(unsigned rank)
{
    return rank / 2 >= FIT_WHOLE + WITHOUT_SCOPES && rank % 2 == 0;
}

enum name_verdict name_search_consider(struct name_search *search, const struct named *function)
{
    enum name_fit fit = name_fit(search->query, function);
    if (fit == FIT_NONE)
        return NAME_MISSES;
    unsigned rank = 2 * fit + function->is_sampled;
    /* Details choose among overloads, but never between a::size() and b::size() const. */
    if (search->count && is_partial(rank) && is_partial(search->rank) &&
        !(search->is_one_family && is_one_family(search->found, function, false)))
        rank = search->rank;
    if (search->count && rank > search->rank)
        return NAME_MISSES;
    if (!search->count || rank < search->rank) {
        *search = (struct name_search){search->query, rank, {*function}, 1, false, true};
        return NAME_REPLACES;
    }
    for (size_t i = 0; i < search->count; i++)
        if (name_is_same_function(&search->found[i], function))
            return NAME_JOINS;
    search->is_ambiguous |= !adds_up(search->query, search->found, function);
    search->is_one_family &= is_one_family(search->found, function, false);
    if (search->count < NAME_CHOICES)
        search->found[search->count++] = *function;
    return NAME_JOINS;
}

const char *name_find_arrow(const char *text)
{
    /* A guest's name, such as Scheme's list->string, may hold an arrow of its own. */
    const char *arrow = quote_find_outside(text, text, " -> ");
    if (arrow)
        return arrow + 1;
    for (arrow = text; (arrow = quote_find_outside(text, arrow, "->")); arrow += 2) {
        size_t length = strlen("operator");
        if ((size_t)(arrow - text) < length || memcmp(arrow - length, "operator", length) != 0)
            break;
    }
    return arrow;
}

static const struct name_reading *last_with_path(const struct name_query *query)
{
    for (size_t i = query->count; i--;)
        if (span_size(query->readings[i].path))
            return &query->readings[i];
    return NULL;
}

const char *name_absence(const struct name_query *query)
{
    if (query->count && query->readings[query->count - 1].line)
        return " The line must be that of the function's name in its definition, or of a lambda's "
               "[.";
    const struct name_reading *reading = last_with_path(query);
    if (!reading)
        return "";
    struct name_part part, last = {.base = span_of("")}, scope = last;
    bool has_arguments = false;
    for (struct span rest = reading->path; syntax_part(&rest, &part); last = part) {
        scope = last;
        has_arguments |= span_size(part.arguments) > 0;
    }
    if (span_starts(reading->path, "std::"))
        return " Functions in system headers are counted only with "
               "-fplugin-arg-ftrace-system-headers.";
    if (span_equals(last.base, scope.base))
        return " A constructor that the compiler supplies is counted only if it copies or moves, "
               "is "
               "declared \"= default\", and is not trivial: a trivial one copies bytes, and makes "
               "no call.";
    if (span_starts(last.base, "~") || span_equals(last.base, span_of("operator=")))
        return " A destructor or an assignment is counted only if the source gives it a body.";
    if (has_arguments)
        return " A template has only the instances that the program uses, so the count of another "
               "is not known.";
    return "";
}

bool name_could_sum(const struct name_search *search)
{
    const struct name_reading *reading = last_with_path(search->query);
    struct name_part last;
    return search->is_one_family && reading && span_size(syntax_function(reading->path, &last)) &&
           !span_size(last.parameters);
}
