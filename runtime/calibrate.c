/* Runs the real hooks against a stand-in thread, whose events go nowhere. */
#include "calibrate.h"

#include <stdatomic.h>

#include "arch.h"
#include "log.h"
#include "os.h"
#include "runtime.h"
#include "tape.h"

enum { ROUNDS = 2 }; /* the first warms the caches and the branch predictor */

static struct thread stand_in;
static uint64_t scratch[ARCH_REHEARSAL_EVENTS + 1];
static atomic_flag is_in_use;

static void rehearse(void *result)
{
    enum stub stub = runtime_trace_stub();
    stand_in.fast_gap = stub == STUB_SLOW ? 0 : UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        stand_in.cursor = (uint64_t)1 << 32;
        log_fill(scratch, ARCH_REHEARSAL_EVENTS + 1, stand_in.cursor);
        stand_in.generation = runtime.generation;
        uint64_t before = stand_in.last_tick = log_real_clock(), start = log_real_clock();
        arch_rehearse(stub);
        uint64_t spent = log_real_clock() - start, reading = start - before;
        *(uint64_t *)result = spent > reading ? (spent - reading) * 256 / ARCH_REHEARSAL_EVENTS : 0;
    }
}

uint64_t calibrate_hook(void)
{
    if (atomic_flag_test_and_set(&is_in_use))
        return 0;
    stand_in.base = (uintptr_t)scratch;
    stand_in.sampled_clock = (const volatile uint64_t *)runtime.sink->sampled_clock;
    stand_in.logs = stand_in.is_stand_in = true;
    os_set_self(&stand_in);
    uint64_t cost = 0;
    if (runtime.uses_tapes)
        tape_rehearse(&stand_in, rehearse, &cost);
    else
        rehearse(&cost);
    os_set_self(&thread_busy);
    atomic_flag_clear(&is_in_use);
    return cost;
}
