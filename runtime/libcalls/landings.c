/* Light code: it is compiled without vector registers, and calls nothing outside the runtime. */
#include <stdatomic.h>

#include "libcalls/layout.h"
#include "libcalls/wrappers.h"
#include "loss.h"
#include "os.h"
#include "plan.h"
#include "recording.h"

static void note_loss(struct thread *thread, void *unused)
{
    (void)thread;
    (void)unused;
    loss_add(DOUBT_LIBCALLS_UNTIMED);
}

/* Two threads, or a thread and its signal handler, may each add the same. That does no harm. */
bool landings_add(uintptr_t exit, const uint64_t *registers, uintptr_t return_address)
{
    (void)registers;
    static _Atomic uint32_t count;
    static bool has_run_out;
    uint32_t at = (uint32_t)return_address * LANDING_HASH_FACTOR >> (32 - LANDING_HASH_BITS);
    for (; return_address && count < LANDING_LIMIT && at < LANDINGS - 1; at++) {
        uintptr_t empty = 0;
        if (atomic_compare_exchange_strong(&landings[at].return_address, &empty, return_address)) {
            landings[at].exit = exit;
            count++;
            const struct recording *recording = plan_in_force->recording;
            if (recording && recording->wants_code)
                thread_run(wrappers_log_landing, &landings[at]);
            return true;
        }
    }
    if (!has_run_out)
        thread_run(note_loss, NULL);
    has_run_out = true;
    return false;
}

static const struct observer *observer_of(uintptr_t exit)
{
    return ((const struct wrapper *)(exit & -(uintptr_t)WRAPPER_SIZE))->observer;
}

void wrappers_tell_entry(uintptr_t exit, const uint64_t *registers)
{
    observer_of(exit)->entered(observer_of(exit), registers);
}

/* On x86-64 the result has a register of its own, which is kept after the arguments. */
void wrappers_tell_return(uintptr_t exit, const uint64_t *registers)
{
    observer_of(exit)->returned(observer_of(exit),
                                registers[LINUX_CALLS_PUSH ? LINUX_ARGUMENT_REGISTERS : 0]);
}
