/* Runs the real hooks against a stand-in thread, whose events go nowhere. */
#include "calibrate.h"

#include <stdatomic.h>

#include "arch.h"
#include "chunk.h"
#include "os.h"
#include "tape_head.h"

enum { ROUNDS = 2 }; /* the first warms the caches and the branch predictor */

static struct thread stand_in;
static uint64_t scratch[ARCH_REHEARSAL_EVENTS + 1];

static void rehearse(void *result)
{
    const struct recording *recording = stand_in.recording;
    stand_in.fast_gap = recording->stub == STUB_SLOW ? 0 : UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        stand_in.cursor = (uint64_t)1 << 32;
        chunk_fill(scratch, ARCH_REHEARSAL_EVENTS + 1, stand_in.cursor);
        uint64_t before = stand_in.last_tick = recording_real_clock(recording);
        uint64_t start = recording_real_clock(recording);
        arch_rehearse(recording->stub);
        uint64_t spent = recording_real_clock(recording) - start, reading = start - before;
        *(uint64_t *)result = spent > reading ? (spent - reading) * 256 / ARCH_REHEARSAL_EVENTS : 0;
    }
}

uint64_t calibrate_hook(const struct recording *recording)
{
    if (recording->policy != POLICY_TIME || atomic_exchange(&this_process->is_calibrating, true))
        return 0;
    stand_in.recording = (struct recording *)recording;
    stand_in.base = (uintptr_t)scratch;
    stand_in.sampled_clock = (const volatile uint64_t *)recording->sampled_clock;
    stand_in.policy = POLICY_TIME;
    stand_in.is_stand_in = stand_in.stream.lacks_tape = true;
    os_set_self(&stand_in);
    uint64_t cost = 0;
    if (recording->uses_tapes)
        tape_head_rehearse(&stand_in, rehearse, &cost);
    else
        rehearse(&cost);
    os_set_self(&thread_busy);
    this_process->is_calibrating = false;
    return cost;
}
