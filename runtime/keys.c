#include "keys.h"

#include <string.h>

#include "arena.h"
#include "function.h"
#include "thread.h"

static struct key *first, **end = &first;

const struct key *keys_add(const struct key *wanted)
{
    size_t length = strnlen(wanted->name, KEY_NAME_LIMIT);
    size_t names = wanted->enumerators_size <= KEY_ENUMERATORS_LIMIT ? wanted->enumerators_size : 0;
    struct key *key = arena_take(sizeof *key + length + 1 + names);
    if (!key)
        return NULL;
    char *name = memcpy(key + 1, wanted->name, length);
    *key = (struct key){wanted->numbers, name, name + length + 1, names, NULL};
    if (names)
        memcpy(name + length + 1, wanted->enumerators, names);
    if (!(key->numbers.id = function_take_ids(1)))
        return NULL;
    while (*end) /* it lags, so that a child of fork() finds it sound */
        end = &(*end)->next;
    PUBLISH(*end, key);
    return key;
}

const struct key *keys_first(void)
{
    return first;
}
