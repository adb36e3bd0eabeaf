/* Finds the functions that a test means by a name, as naming/rule.h reads it. Heavy code, under the
 * process lock. */
#ifndef FTRACE_LOOKUP_H
#define FTRACE_LOOKUP_H

#include "catalog.h"
#include "naming/rule.h"

/* Text of MESSAGE_SIZE bytes at most; the rest is dropped. */
struct message {
    char *text;
    size_t length;
};
__attribute__((format(printf, 2, 3))) void message_add(struct message *message, const char *format,
                                                       ...);

static inline struct named lookup_describe(const struct catalog_entry *entry)
{
    return (struct named){entry->name, entry->short_name, entry->file,
                          entry->line, entry->is_guest,   false};
}

/* A set of ids: those whose mark is `mark`. A function may have several. */
struct lookup {
    uint32_t *marks; /* by id, below `id_limit`; zero at first */
    uint32_t id_limit, mark;
};

static inline bool lookup_has(const struct lookup *lookup, uint32_t id)
{
    return id < lookup->id_limit && lookup->marks[id] == lookup->mark;
}

/* Fills the set, and returns 0. Or returns one of ftrace_calls()'s negative values and, if there is
 * a message, says why and what might be meant. */
int lookup_find(struct lookup *lookup, struct span name, struct message *message);

#endif
