/* Reads threads side by side, on every core, while several of them outrun the recorder. */
#ifndef FTRACE_RECORD_CROWD_H
#define FTRACE_RECORD_CROWD_H

#include "record/crew.h"
#include "record/reader.h"

struct crowd {
    /* Set these, and zero the rest. */
    const struct shared *shared;
    struct ingest *ingest;
    const struct writer *writer;
    struct reader *readers; /* by slot */
    struct crew *crew;      /* may be NULL. The crowd closes it */

    ARRAY(uint32_t) slots;
    bool wants_all;
};

/* Does nothing unless that pays. Sets `was_read` for each reader that needs no more in this pass;
 * the others have met something that streams must take in turn. Returns the chunks that it took. */
size_t crowd_read(struct crowd *crowd, uint32_t slots_used, bool wants_all);
void crowd_free(struct crowd *crowd);

#endif
