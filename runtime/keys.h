/* The keys of values that the process has defined, in order of id. Heavy code, under the process
 * lock. control_apply() has a recording told of the new ones. */
#ifndef FTRACE_KEYS_H
#define FTRACE_KEYS_H

#include <stddef.h>

#include "value_layout.h"

/* In bytes. A longer name is cut, and a larger enum is shown by its numbers. */
enum { KEY_NAME_LIMIT = 256, KEY_ENUMERATORS_LIMIT = 500 << 10 };

struct key {
    struct blob_key numbers;
    const char *name;
    const void *enumerators; /* as in BLOB_KEY */
    size_t enumerators_size;
    struct key *next;
};

/* Copies `wanted` and all that it points to, and gives it the next id. NULL if it cannot. */
const struct key *keys_add(const struct key *wanted);
/* The oldest, or NULL. */
const struct key *keys_first(void);

#endif
