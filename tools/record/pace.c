#include "record/pace.h"

#include "base/processors.h"
#include "record/clocks.h"
#include "record/lookout.h"

enum {
    BUSY_SLEEP_NS = MILLISECOND / 2, /* a thread can run several times this far ahead */
    IDLE_SLEEP_NS = 20 * MILLISECOND,
    IDLE_AFTER_NS = 10 * MILLISECOND,
    REVIEW_EVERY_NS = 20 * MILLISECOND,
    MOST_DOUBLINGS = 7,
};

void pace_start(struct pace *pace, struct shared *shared, struct ticker *ticker, uint64_t now)
{
    *pace = (struct pace){.shared = shared,
                          .ticker = processor_count() > 1 ? ticker : NULL,
                          .last_work = now,
                          .reviewed = now,
                          .cpu_reviewed = clocks_ns(CLOCK_THREAD_CPUTIME_ID)};
}

/* Spinning on a shared processor slows the program, and stops the clock for whole time slices. So
 * the recorder gives way, for twice as long each time that it tries again and finds the same. */
static void review_spinning(struct pace *pace, uint64_t now)
{
    uint64_t cpu = clocks_ns(CLOCK_THREAD_CPUTIME_ID);
    if (pace->reviewed >= pace->spins_from) {
        bool was_crowded = cpu - pace->cpu_reviewed < (now - pace->reviewed) / 4 * 3;
        pace->crowded_reviews = was_crowded ? MIN(pace->crowded_reviews + 1, MOST_DOUBLINGS) : 0;
        if (pace->crowded_reviews > 1)
            pace->spins_from = now + ((uint64_t)REVIEW_EVERY_NS << pace->crowded_reviews);
    }
    pace->reviewed = now;
    pace->cpu_reviewed = cpu;
}

static void rest(struct pace *pace, uint32_t doorbell, uint64_t now, const struct drain_pass *pass)
{
    if (pace->ticker && now >= pace->spins_from) {
        ticker_idle(pace->ticker);
        return;
    }
    bool is_idle = now - pace->last_work > IDLE_AFTER_NS && !(pace->ticker && pass->threads);
    pace->shared->session->is_asleep = is_idle;
    shared_sleep(pace->shared, doorbell,
                 !is_idle         ? BUSY_SLEEP_NS
                 : pass->may_wait ? LOOKOUT_PERIOD_NS
                                  : IDLE_SLEEP_NS);
}

void pace_after_pass(struct pace *pace, const struct drain_pass *pass, uint32_t doorbell,
                     uint64_t now)
{
    if (pace->ticker && now - pace->reviewed >= REVIEW_EVERY_NS)
        review_spinning(pace, now);
    if (pass->chunks)
        pace->last_work = now;
    else if (!pass->has_stalls)
        rest(pace, doorbell, now, pass);
}
