/* A name is [FILE:[LINE:]]FUNCTION. FILE is the end of a path, from a slash on. FUNCTION is a full
 * or a short name, compared without regard to spaces. */
#include "lookup.h"

#include <ftrace.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CANDIDATES = 8, COMPARED_LENGTH = 128 };

void message_add(struct message *message, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text + message->length, MESSAGE_SIZE - message->length, format, arguments);
    va_end(arguments);
    message->length += strlen(message->text + message->length);
}

static bool equal_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool names_function(const char *name, const struct catalog_entry *entry)
{
    return equal_but_for_spaces(name, entry->short_name) || equal_but_for_spaces(name, entry->name);
}

static bool names_file(const char *file, size_t length, const struct catalog_entry *entry)
{
    size_t whole = strlen(entry->file);
    if (!length || length > whole)
        return false;
    const char *tail = entry->file + whole - length;
    return memcmp(tail, file, length) == 0 &&
           (length == whole || tail[-1] == '/' || tail[-1] == '\\');
}

static bool matches(const char *name, const struct catalog_entry *entry)
{
    if (names_function(name, entry))
        return true;
    for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
        if (!names_file(name, (size_t)(colon - name), entry))
            continue;
        char *after;
        bool has_line = strtoul(colon + 1, &after, 10) == entry->line && *after == ':';
        if (names_function(colon + 1, entry) || (has_line && names_function(after + 1, entry)))
            return true;
    }
    return false;
}

static bool is_same_function(const struct catalog_entry *a, const struct catalog_entry *b)
{
    return a->line == b->line && a->is_guest == b->is_guest && strcmp(a->name, b->name) == 0 &&
           strcmp(a->file, b->file) == 0;
}

struct search {
    const char *name;
    uint64_t (*calls_of)(uint32_t id);
    uint64_t calls;
    /* Distinct functions, best first. */
    struct catalog_entry found[CANDIDATES];
    size_t distances[CANDIDATES];
    size_t count;
};

static void add_candidate(struct search *search, const struct catalog_entry *entry, size_t distance)
{
    for (size_t i = 0; i < search->count; i++)
        if (is_same_function(&search->found[i], entry))
            return;
    if (search->count == CANDIDATES && distance >= search->distances[CANDIDATES - 1])
        return;
    size_t at = search->count < CANDIDATES ? search->count++ : CANDIDATES - 1;
    for (; at && search->distances[at - 1] > distance; at--) {
        search->found[at] = search->found[at - 1];
        search->distances[at] = search->distances[at - 1];
    }
    search->found[at] = *entry;
    search->distances[at] = distance;
}

static void consider_match(const struct catalog_entry *entry, void *context)
{
    struct search *search = context;
    if (!matches(search->name, entry))
        return;
    add_candidate(search, entry, 0);
    if (search->calls_of)
        search->calls += search->calls_of(entry->id);
}

int64_t lookup_calls(const char *name, uint64_t (*calls_of)(uint32_t id))
{
    struct search search = {.name = name, .calls_of = calls_of};
    catalog_each(consider_match, &search);
    if (search.count != 1)
        return search.count ? FTRACE_AMBIGUOUS_NAME : FTRACE_UNKNOWN_NAME;
    return search.found[0].is_excluded ? FTRACE_NOT_COUNTING : (int64_t)search.calls;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b)
{
    size_t row[COMPARED_LENGTH + 1], b_length = strnlen(b, COMPARED_LENGTH);
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length && i < COMPARED_LENGTH; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t changed = diagonal + (a[i] != b[j - 1]);
            size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = changed < skipped ? changed : skipped;
        }
    }
    return row[b_length];
}

/* What follows the last colon before `end`: a name without its file or scope. */
static const char *last_part(const char *name, const char *end)
{
    while (end > name && end[-1] != ':')
        end--;
    return end;
}

static void consider_near(const struct catalog_entry *entry, void *context)
{
    struct search *search = context;
    const char *end = search->name + strcspn(search->name, "(");
    const char *wanted = last_part(search->name, end);
    const char *known = last_part(entry->short_name, strchr(entry->short_name, 0));
    size_t length = (size_t)(end - wanted), distance = edit_distance(wanted, length, known);
    if (distance <= length / 4 + 1 + (length > 3))
        add_candidate(search, entry, distance);
    else if (length > 3 && strncmp(known, wanted, length) == 0)
        add_candidate(search, entry, length);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The shortest spelling that tells it from the other candidates. */
static void add_spelling(struct message *message, const struct search *search, size_t index)
{
    const struct catalog_entry *entry = &search->found[index];
    bool needs_path = false, needs_line = false;
    for (size_t i = 0; i < search->count; i++) {
        const struct catalog_entry *other = &search->found[i];
        if (i == index || strcmp(other->name, entry->name) != 0)
            continue;
        bool is_same_file = strcmp(other->file, entry->file) == 0;
        needs_line |= is_same_file;
        needs_path |= !is_same_file && strcmp(base_name(other->file), base_name(entry->file)) == 0;
    }
    message_add(message, "\n    %s:", needs_path ? entry->file : base_name(entry->file));
    if (needs_line)
        message_add(message, "%u:", entry->line);
    message_add(message, "%s", entry->name);
}

void lookup_explain(const char *name, int64_t value, struct message *message)
{
    struct search search = {.name = name};
    if (value == FTRACE_NOT_COUNTING) {
        message_add(message, "cannot count the calls of %s: ftrace record left it out.", name);
        return;
    }
    catalog_each(value == FTRACE_AMBIGUOUS_NAME ? consider_match : consider_near, &search);
    if (value == FTRACE_AMBIGUOUS_NAME)
        message_add(message, "%s names more than one function. Say which:", name);
    else if (search.count)
        message_add(message, "no traced function is named %s. Did you mean:", name);
    else
        message_add(message,
                    "no traced function is named %s. Check the name, and that its file is "
                    "compiled with $(ftrace flags).",
                    name);
    for (size_t i = 0; i < search.count; i++)
        add_spelling(message, &search, i);
}
