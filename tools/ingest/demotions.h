/* Which functions a process had demoted in each revision of its plan: see BLOB_DEMOTED. Each thread
 * takes up a revision at its own moment, and may skip some. */
#ifndef FTRACE_INGEST_DEMOTIONS_H
#define FTRACE_INGEST_DEMOTIONS_H

#include <stdbool.h>

#include "base/map.h"
#include "base/memory.h"

struct demoted_list {
    uint32_t revision;
    size_t count;
    uint32_t *entries;
};

/* Zero is none. */
struct demotions {
    uint32_t revision;        /* the newest that is known, with all those before it */
    struct map by_function;   /* by number in the file: struct demotion, its newest */
    ARRAY(uint32_t) current;  /* the functions that are demoted in `revision` */
    struct map waiting_lists; /* by the revision before each: struct demoted_list */
};

/* Adds a function to a revision that is later than `revision`. True if that demotes it. */
bool demotions_add(struct demotions *demotions, uint32_t function, uint32_t revision);
/* Whether it was demoted in any revision from `first` to `last`. */
bool demotions_hold(const struct demotions *demotions, uint32_t function, uint32_t first,
                    uint32_t last);
void demotions_free(struct demotions *demotions);

#endif
