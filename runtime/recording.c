#include "recording.h"

#include <stdatomic.h>

#include "os.h"

struct recording *recording_complete(struct recording *recording)
{
    static const enum stub stubs[] = {
        [EVENT_CLOCK_CYCLES] = STUB_CYCLES,
        [EVENT_CLOCK_MONOTONIC] = STUB_SLOW,
        [EVENT_CLOCK_SAMPLED] = STUB_SAMPLED,
    };
    /* About 50 microseconds, and at most half of what an event's time can span. */
    recording->gap = recording->clock == EVENT_CLOCK_MONOTONIC ? 1 << 16 : arch_gap_ticks();
    recording->stub = recording->policy == POLICY_TIME ? stubs[recording->clock] : STUB_COUNT;
    recording_forget_names(recording);
    return recording;
}

void recording_forget_names(struct recording *recording)
{
    static uint32_t numbers;
    recording->ancestor = 0;
    recording->names = ++numbers;
}

uint64_t recording_real_clock(const struct recording *recording)
{
    return recording->clock == EVENT_CLOCK_MONOTONIC ? os_monotonic_ns() : arch_ticks();
}

uint64_t recording_clock(const struct recording *recording)
{
    uint64_t now = recording_real_clock(recording);
    if (recording->clock != EVENT_CLOCK_SAMPLED)
        return now;
    /* The recorder moves the sampled clock. When it has no processor, that falls to us. */
    uint64_t sampled = *recording->sampled_clock;
    while ((int64_t)(now - sampled) > (int64_t)recording->gap / 2)
        if (atomic_compare_exchange_weak(recording->sampled_clock, &sampled, now))
            return now;
    return sampled;
}
