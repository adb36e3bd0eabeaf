#include "record/attach/borrow.h"

#include <unistd.h>

#include "record/attach/remote.h"
#include "record/clocks.h"
#include "record/procfs.h"

/* A thread that would notice more is tried only after this many rounds with better ones. */
enum { ROUNDS_FOR_EACH_COST = 16, QUICK_ROUNDS = 256 };

static bool try_thread(const struct program *program, uint32_t tid, struct loan *loan)
{
    loan->stop = (struct stop){.tracee = {.pid = program->pid, .tid = tid}};
    if (!stop_begin(&loan->stop))
        return false;
    struct errand_pose pose;
    if (loan->stop.tracee.tid == tid && errand_look(program->pid, tid, &pose) &&
        program_is_safe(program, tid, &pose, loan->loads)) {
        struct script script = {.address = errand_script_address(pose.stack)};
        loan->write(&script, loan->context);
        loan->errand = (struct errand){program->pid, tid, program->code,
                                       loan->loads ? program->errno_location : 0,
                                       .token = clocks_ns(CLOCK_REALTIME)};
        if (errand_send(&loan->errand, &script))
            return true;
    }
    stop_end(&loan->stop);
    return false;
}

/* The newest thread comes first, since the oldest is the likeliest to lead the others. */
static bool try_threads(const struct program *program, const pid_list *threads, unsigned round,
                        struct loan *loan)
{
    enum stop_cost *costs = memory_new(threads->count + 1, sizeof *costs);
    enum stop_cost least = STOP_IS_IMPOSSIBLE;
    bool is_sent = false;
    for (size_t i = threads->count; i-- && !is_sent;) {
        costs[i] = stop_forecast(threads->items[i]).cost;
        least = MIN(least, costs[i]);
        is_sent = costs[i] == STOP_IS_FREE && try_thread(program, threads->items[i], loan);
    }
    enum stop_cost most = MIN(least + round / ROUNDS_FOR_EACH_COST, STOP_SPLITS_CALL);
    for (enum stop_cost cost = STOP_DELAYS_WORK; cost <= most; cost++)
        for (size_t i = threads->count; i-- && !is_sent;)
            is_sent = costs[i] == cost && try_thread(program, threads->items[i], loan);
    free(costs);
    return is_sent;
}

bool borrow_thread(const struct program *program, struct loan *loan)
{
    for (unsigned round = 0;; round++) {
        pid_list threads = procfs_threads(program->pid);
        bool is_sent = try_threads(program, &threads, round, loan);
        free(threads.items);
        if (is_sent || clocks_ns(CLOCK_MONOTONIC) > loan->deadline_ns || !program_is_there(program))
            return is_sent;
        usleep(round < QUICK_ROUNDS ? 100 : 2000);
    }
}

bool borrow_is_over(const struct loan *loan)
{
    uint64_t token;
    return !remote_read(loan->errand.tid, loan->errand.token_address, &token, sizeof token) ||
           token != loan->errand.token;
}
