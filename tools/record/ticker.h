/* Moves the sampled clock: a word that hooks copy in place of reading the processor's counter.
 *
 * An event is stamped with the last tick before it, so it is early by less than the time to the
 * next. The ticks fall where they will in the program's run, so each function collects, on average,
 * just the time that it took. */
#ifndef FTRACE_RECORD_TICKER_H
#define FTRACE_RECORD_TICKER_H

#include <stdbool.h>
#include <stdint.h>

enum { TICKER_BUCKETS = 256 };

struct ticker {
    _Atomic uint64_t *clock;
    uint64_t period, last;
    bool is_watched;                         /* threads are running, so a late tick is an error */
    uint64_t worst, time_in[TICKER_BUCKETS]; /* by the length of the interval */
};

void ticker_start(struct ticker *ticker, _Atomic uint64_t *clock);
/* Call it every microsecond or so. False if several ticks were missed. */
bool ticker_pulse(void *ticker);
/* Keeps the clock moving for a few ticks, and off the cache lines that threads write. */
void ticker_idle(struct ticker *ticker);
/* The longest interval between ticks, leaving out the worst 1% of the time. */
uint64_t ticker_usual_error(const struct ticker *ticker);

#endif
