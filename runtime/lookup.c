#include "lookup.h"

#include <ftrace.h>
#include <stdarg.h>
#include <stdio.h>

#include "naming/brief.h"
#include "thread.h"

enum { COMPARED_LENGTH = 128 };

void message_add(struct message *message, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text + message->length, MESSAGE_SIZE - message->length, format, arguments);
    va_end(arguments);
    message->length += strlen(message->text + message->length);
}

struct search {
    struct name_query query;
    struct name_search best;
    struct lookup *lookup;
    bool has_excluded;
    size_t distances[NAME_CHOICES]; /* of `best.found`, once it holds near misses */
};

static void consider_match(const struct catalog_entry *entry, void *context)
{
    struct search *search = context;
    struct named function = lookup_describe(entry);
    enum name_verdict verdict = name_search_consider(&search->best, &function);
    if (verdict == NAME_REPLACES) {
        search->lookup->mark++;
        search->has_excluded = false;
    }
    if (verdict != NAME_MISSES && entry->id < search->lookup->id_limit) {
        search->lookup->marks[entry->id] = search->lookup->mark;
        search->has_excluded |= entry->is_excluded;
    }
}

static void add_near_miss(struct search *search, struct named function, size_t distance)
{
    struct name_search *near = &search->best;
    for (size_t i = 0; i < near->count; i++)
        if (name_is_same_function(&near->found[i], &function))
            return;
    if (near->count == NAME_CHOICES && distance >= search->distances[NAME_CHOICES - 1])
        return;
    size_t at = near->count < NAME_CHOICES ? near->count++ : NAME_CHOICES - 1;
    for (; at && search->distances[at - 1] > distance; at--) {
        near->found[at] = near->found[at - 1];
        search->distances[at] = search->distances[at - 1];
    }
    near->found[at] = function;
    search->distances[at] = distance;
}

static size_t edit_distance(struct span a, struct span b)
{
    size_t row[COMPARED_LENGTH + 1];
    size_t b_length = span_size(b) < COMPARED_LENGTH ? span_size(b) : COMPARED_LENGTH;
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < span_size(a) && i < COMPARED_LENGTH; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t changed = diagonal + (a.at[i] != b.at[j - 1]);
            size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = changed < skipped ? changed : skipped;
        }
    }
    return row[b_length];
}

/* A name without its scope and types. */
static struct span own_name(struct span name)
{
    struct span key = name_key(name);
    return span_size(key) ? key : name;
}

static void consider_near(const struct catalog_entry *entry, void *context)
{
    struct search *search = context;
    struct span wanted = own_name(search->query.readings[search->query.count - 1].name);
    struct span known = own_name(span_of(entry->short_name));
    size_t length = span_size(wanted), distance = edit_distance(wanted, known);
    if (distance <= length / 4 + 1 + (length > 3))
        add_near_miss(search, lookup_describe(entry), distance);
    else if (length > 3 && strncmp(known.at, wanted.at, length) == 0)
        add_near_miss(search, lookup_describe(entry), length);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The shortest spelling that tells it from the other candidates. */
static void add_spelling(struct message *message, const struct name_search *search, size_t index)
{
    const struct named *entry = &search->found[index];
    char brief[BRIEF_SIZE];
    bool is_brief = !entry->is_guest && brief_for_message(brief, entry->name);
    bool needs_path = false, needs_line = is_brief;
    for (size_t i = 0; i < search->count; i++) {
        const struct named *other = &search->found[i];
        if (i == index || strcmp(other->name, entry->name) != 0)
            continue;
        bool is_same_file = strcmp(other->file, entry->file) == 0;
        needs_line |= is_same_file;
        needs_path |= !is_same_file && strcmp(base_name(other->file), base_name(entry->file)) == 0;
    }
    message_add(message, "\n    %s:", needs_path ? entry->file : base_name(entry->file));
    if (needs_line)
        message_add(message, "%u:", entry->line);
    message_add(message, "%s", is_brief ? brief : entry->name);
}

static void explain(struct search *search, struct span name, struct message *message)
{
    int length = (int)span_size(name);
    if (!search->best.count) {
        if (search->query.count && span_size(search->query.readings[search->query.count - 1].name))
            catalog_each(consider_near, search);
        message_add(message, "no traced function is named %.*s.%s %s", length, name.at,
                    name_absence(&search->query),
                    search->best.count
                        ? "Did you mean:"
                        : "Check the name, and that its file is compiled with $(ftrace flags). "
                          "For a library's function, set FTRACE_LIBCALLS.");
    } else if (search->best.is_ambiguous) {
        message_add(message, "%.*s names more than one function. ", length, name.at);
        if (name_could_sum(&search->best))
            message_add(message, "%.*s(*) is their sum. ", length, name.at);
        message_add(message, "Say which:");
    } else {
        message_add(message, "cannot count the calls of %.*s: ftrace record left it out.", length,
                    name.at);
        return;
    }
    for (size_t i = 0; i < search->best.count; i++)
        add_spelling(message, &search->best, i);
}

int lookup_find(struct lookup *lookup, struct span name, struct message *message)
{
    struct search search = {.best.query = &search.query, .lookup = lookup};
    name_query_read(&search.query, name, false);
    catalog_each(consider_match, &search);
    int status = !search.best.count         ? FTRACE_UNKNOWN_NAME
                 : search.best.is_ambiguous ? FTRACE_AMBIGUOUS_NAME
                 : search.has_excluded      ? FTRACE_NOT_COUNTING
                                            : 0;
    if (status && message)
        explain(&search, name, message);
    return status;
}
