/* Moves a player's clocks over the gaps between events.
 *
 * Every hook adds its calibrated cost to the gap that it ends, and that is taken out again here. A
 * single gap may be shorter than the cost, since the clock moves in steps; clamping each at zero
 * would inflate small functions. So each function carries what it could not give back as a debt
 * against its own next gaps: totals are unbiased, and no time is ever negative. */
#ifndef FTRACE_REPLAY_GAPS_H
#define FTRACE_REPLAY_GAPS_H

#include "replay/frames.h"

/* A block that is being played. Fractions of a nanosecond are kept in 32 bits. */
struct decoder {
    const struct stored_file *file;
    const uint16_t *symbols;
    const uint8_t *deltas;
    struct scanner extra;
    uint64_t first_id, resumed;
    uint64_t hook, guest_hook, debt_limit; /* a guest's event has its adapter's cost too */
    uint64_t now_fraction, wall_fraction;
};

/* As window_charge(), and samples take their part. */
void gaps_advance_slowly(struct player *player, uint64_t ns, struct times charged);
/* Passes the gap before an event of any kind, of which `hook` was a hook's. */
void gaps_pass(struct player *player, struct decoder *decoder, unsigned symbol, uint64_t ticks,
               uint64_t hook);

static inline uint64_t gaps_hook_of(const struct player *player, const struct decoder *decoder,
                                    uint32_t function)
{
    return player->functions[function].is_guest ? decoder->guest_hook : decoder->hook;
}

static inline void gaps_advance(struct player *player, uint64_t ns, struct times charged)
{
    if (__builtin_expect(player->now_ns + ns >= player->plain_until_ns, 0)) {
        gaps_advance_slowly(player, ns, charged);
        return;
    }
    player->now_ns += ns;
    player->clocks.wall += charged.wall;
    player->clocks.cpu += charged.cpu;
}

/* Returns what is left of the gap for the function. */
static inline uint64_t gaps_pay_debt(uint64_t *debt, uint64_t gap, uint64_t hook, uint64_t limit)
{
    uint64_t owed = *debt + hook, paid = MIN(owed, gap);
    *debt = MIN(owed - paid, limit);
    return gap - paid;
}

/* Passes a gap of `ns` and `fraction`, in which the top frame ran and `hook` was a hook's. */
static inline void gaps_pass_running(struct player *player, struct decoder *decoder, uint64_t ns,
                                     uint64_t fraction, uint64_t hook)
{
    uint64_t *debt =
        &player->functions[player->frames[frames_top_timed(player)].call.function].debt;
    uint64_t now = decoder->now_fraction + fraction;
    uint64_t wall =
        decoder->wall_fraction + gaps_pay_debt(debt, fraction, hook, decoder->debt_limit);
    decoder->now_fraction = (uint32_t)now;
    decoder->wall_fraction = (uint32_t)wall;
    uint64_t charged = ns + (wall >> 32);
    gaps_advance(player, ns + (now >> 32), (struct times){charged, charged});
}

#endif
