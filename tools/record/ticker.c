#include "record/ticker.h"

#include "arch_clock.h"
#include "base/memory.h"

/* Each tick costs every running thread a cache miss. This makes one every 5 microseconds or so. */
enum { TICKS_IN_A_GAP = 10, BEARABLE_TICKS = 7 };

void ticker_start(struct ticker *ticker, _Atomic uint64_t *clock)
{
    *ticker = (struct ticker){
        .clock = clock, .period = arch_gap_ticks() / TICKS_IN_A_GAP, .last = arch_ticks()};
    *clock = ticker->last;
}

/* Four to each power of two. */
static unsigned bucket_of(uint64_t interval)
{
    unsigned power = 61 - (unsigned)__builtin_clzll(interval | 4);
    return power * 4 + (unsigned)(interval >> power & 3);
}

bool ticker_pulse(void *context)
{
    struct ticker *ticker = context;
    uint64_t now = arch_ticks(), interval = now - ticker->last;
    if ((int64_t)interval < (int64_t)ticker->period)
        return true;
    /* A thread that found the clock stale may have moved it, perhaps past `now`. */
    uint64_t seen = ticker->last;
    while (!__atomic_compare_exchange_n((uint64_t *)ticker->clock, &seen, now, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        now = arch_ticks();
    ticker->last = now;
    if (ticker->is_watched) {
        ticker->worst = MAX(ticker->worst, interval);
        ticker->time_in[bucket_of(interval)] += interval;
    }
    return interval < BEARABLE_TICKS * ticker->period;
}

void ticker_idle(struct ticker *ticker)
{
    enum { IDLE_TICKS = 8, RELAXES = 8 };
    for (uint64_t start = ticker->last; ticker->last - start < IDLE_TICKS * ticker->period;) {
        for (int i = 0; i < RELAXES; i++)
            arch_relax();
        ticker_pulse(ticker);
    }
}

uint64_t ticker_usual_error(const struct ticker *ticker)
{
    uint64_t total = 0, below = 0;
    for (unsigned i = 0; i < TICKER_BUCKETS; i++)
        total += ticker->time_in[i];
    unsigned bucket = 0;
    while ((below += ticker->time_in[bucket]) < total - total / 100)
        bucket++;
    return MAX(ticker->period, MIN(ticker->worst, (uint64_t)(5 + bucket % 4) << bucket / 4));
}
