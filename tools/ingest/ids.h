/* Which function each id of each process stands for. A forked process has its ancestor's ids
 * without naming them, and may first use them long after that has ended, so none is ever forgotten.
 */
#ifndef FTRACE_INGEST_IDS_H
#define FTRACE_INGEST_IDS_H

#include <stdbool.h>

#include "base/map.h"
#include "runtime/event_layout.h"

/* Added to the number of a key, since keys have their ids from the same series. */
#define IDS_KEY ((uint32_t)1 << 30)

/* Zero is empty. */
struct ids {
    struct map by_process; /* by serial: struct process_ids */
    struct map tables;     /* by hash: those of ended processes, each kept once */
    int64_t unnamed_ids;
};

/* Each returns false if it makes no sense. */
bool ids_add(struct ids *ids, uint32_t process, uint32_t id, uint32_t function);
bool ids_inherit(struct ids *ids, uint32_t process, const struct blob_ancestor *ancestor);
/* False if it has not been named yet. */
bool ids_find(const struct ids *ids, uint32_t process, uint64_t id, uint32_t *function);
bool ids_find_key(const struct ids *ids, uint32_t process, uint64_t id, uint32_t *key);
/* Lets the process share its memory with others that had the same functions. */
void ids_end_process(struct ids *ids, uint32_t process);
void ids_free(struct ids *ids);

#endif
