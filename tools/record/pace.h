/* How the recorder rests between passes, and shares the processors with the program. */
#ifndef FTRACE_RECORD_PACE_H
#define FTRACE_RECORD_PACE_H

#include "record/drain.h"
#include "record/ticker.h"

/* Times are in nanoseconds. */
struct pace {
    struct shared *shared;
    struct ticker *ticker; /* if there is a sampled clock, and a second processor to move it from */
    uint64_t last_work;
    uint64_t spins_from; /* it sleeps instead until then */
    uint64_t reviewed,
        cpu_reviewed;         /* when it last asked whether spinning has a processor to itself */
    unsigned crowded_reviews; /* in a row */
};

void pace_start(struct pace *pace, struct shared *shared, struct ticker *ticker, uint64_t now);
/* Returns at once if there may be more to do. `doorbell` is its value from before the pass. */
void pace_after_pass(struct pace *pace, const struct drain_pass *pass, uint32_t doorbell,
                     uint64_t now);

#endif
