#include "record/silence.h"

#include "record/clocks.h"

/* A look costs some tens of microseconds, so each waits until the silence is this many times as
 * long, and a round makes few. */
enum { FIRST_LOOK_NS = 30 * MILLISECOND, LOOK_GROWTH = 2, LOOKS_IN_A_ROUND = 8 };

static bool is_due(const struct silence *silence, const struct silence_round *round, uint64_t now)
{
    uint64_t ticks = now - silence->since_tick, ns = writer_ticks_to_ns(round->writer, ticks);
    if (round->is_last)
        return ns >= MILLISECOND / 10;
    return round->looks < LOOKS_IN_A_ROUND && ns >= FIRST_LOOK_NS &&
           (!silence->last.tick || ticks / LOOK_GROWTH >= silence->last.tick - silence->since_tick);
}

/* Before the first look and after the last, it is taken to have done what it was doing then. */
static double running_share(const struct silence *silence, const struct writer *writer)
{
    const struct silence_look *first = &silence->first, *last = &silence->last;
    uint64_t end = MAX(silence->alive_tick, last->tick);
    uint64_t ticks = (first->vitals.is_running ? first->tick - silence->since_tick : 0) +
                     (last->vitals.is_running ? end - last->tick : 0);
    uint64_t ns = writer_ticks_to_ns(writer, ticks) + last->vitals.cpu_ns -
                  MIN(first->vitals.cpu_ns, last->vitals.cpu_ns);
    uint64_t all_ns = writer_ticks_to_ns(writer, end - silence->since_tick);
    return ns < all_ns ? (double)ns / (double)all_ns : ns != 0;
}

void silence_watch(struct silence *silence, struct silence_round *round, struct stream *stream,
                   const struct watched *thread)
{
    struct stream_top top = stream_top(stream);
    uint64_t now = round->tick;
    if (top.tick != silence->since_tick) {
        *silence = (struct silence){.since_tick = top.tick};
        stream_set_silence(stream, (struct stream_silence){0});
    }
    if (!top.depth || !thread->found || now <= top.tick || silence->last.vitals.has_left)
        return;
    struct silence_look look = {.tick = now};
    if (is_due(silence, round, now)) {
        round->looks++;
        /* Where the system says nothing, the thread counts as blocked. */
        vitals_of_thread(round->shared, census_pid(thread), (uint32_t)thread->found, top.name,
                         &look.vitals);
        if (look.vitals.has_left) {
            uint64_t last_seen = silence->last.tick;
            silence->last = look;
            stream_set_silence(stream, (struct stream_silence){.alive_tick = last_seen});
            return;
        }
        silence->last = look;
        if (!silence->first.tick)
            silence->first = look;
    }
    /* Until the first look, another program may have its id. */
    if (!silence->first.tick && (uint32_t)thread->found == census_pid(thread))
        return;
    silence->alive_tick = now;
    stream_set_silence(stream, (struct stream_silence){now, running_share(silence, round->writer)});
}
