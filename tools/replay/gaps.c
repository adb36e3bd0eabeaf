#include "replay/gaps.h"

#include "replay/sample_player.h"
#include "replay/window.h"

void gaps_advance_slowly(struct player *player, uint64_t ns, struct times charged)
{
    if (player->samples && ns)
        samples_pass(player, ns, charged);
    else
        window_charge(player, ns, charged);
    player->plain_until_ns = player->samples ? 0 : player->phase_end_ns;
}

void gaps_pass(struct player *player, struct decoder *decoder, unsigned symbol, uint64_t ticks,
               uint64_t hook)
{
    /* Up to a second stays in the fraction, so that debts can be paid from it. */
    unsigned __int128 gap = (unsigned __int128)ticks * decoder->file->tick_ns;
    uint64_t fraction = (uint64_t)MIN(gap, (unsigned __int128)1 << 62 | (uint32_t)gap);
    uint64_t ns = (uint64_t)MIN((gap - fraction) >> 32, (unsigned __int128)1 << 60);
    bool is_ours = symbol == SYMBOL_WAITED || (symbol == SYMBOL_OVERHEAD && !player->options->raw);
    if (!is_ours && symbol != SYMBOL_OFF_CPU) {
        gaps_pass_running(player, decoder, ns, fraction, hook);
        return;
    }
    decoder->now_fraction += fraction;
    ns += decoder->now_fraction >> 32;
    decoder->now_fraction = (uint32_t)decoder->now_fraction;
    struct times charged = {0};
    if (!is_ours) {
        uint64_t off_cpu = scan_number(&decoder->extra);
        charged = (struct times){ns, ns - MIN(ns, off_cpu)};
    } else if (player->samples) {
        samples_skip(player, player->now_ns + ns);
    }
    gaps_advance(player, ns, charged);
}
