/* Reads the pages in which one thread counts calls, as often as it is asked. */
#ifndef FTRACE_RECORD_COUNTERS_H
#define FTRACE_RECORD_COUNTERS_H

#include "base/memory.h"
#include "ingest/ingest.h"
#include "runtime/session_layout.h"

struct counter_page {
    uint64_t first_id;
    const volatile struct counter_chunk *chunk;
    uint64_t *taken; /* what the trace already has of each; NULL while that is nothing */
};

/* Zero is none. */
struct counters {
    ARRAY(struct counter_page) pages;
};

typedef ARRAY(uint32_t) id_list;

/* False if it makes no sense. `chunk` may be NULL. */
bool counters_add_page(struct counters *counters, uint64_t page, const volatile void *chunk);

enum counters_status { COUNTERS_TAKEN, COUNTERS_LACK_NAMES, COUNTERS_DAMAGED };
/* Adds the calls since the last time to the stream. `rare`, which may be NULL, gets the ids that
 * had some, and no more than `rare_calls`. */
enum counters_status counters_take(struct counters *counters, struct stream *stream, id_list *rare,
                                   uint64_t rare_calls);
void counters_free(struct counters *counters);

#endif
