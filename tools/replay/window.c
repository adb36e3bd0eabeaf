#include "replay/window.h"

#include "replay/frames.h"

static void next_phase(struct player *player)
{
    if (player->phase == BEFORE_WINDOW) {
        player->phase = IN_WINDOW;
        player->phase_end_ns = player->options->to_ns ? player->options->to_ns : UINT64_MAX;
        frames_show_all(player);
    } else {
        frames_hide_all(player);
        player->phase = AFTER_WINDOW;
        player->phase_end_ns = UINT64_MAX;
    }
}

static uint64_t share(uint64_t value, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)((unsigned __int128)value * part / whole) : 0;
}

void window_charge(struct player *player, uint64_t ns, struct times charged)
{
    while (player->phase != AFTER_WINDOW && player->now_ns + ns >= player->phase_end_ns) {
        uint64_t before = MAX(player->phase_end_ns, player->now_ns) - player->now_ns;
        struct times part = {share(charged.wall, before, ns), share(charged.cpu, before, ns)};
        player->now_ns += before;
        player->clocks.wall += part.wall;
        player->clocks.cpu += part.cpu;
        ns -= before;
        charged.wall -= part.wall;
        charged.cpu -= part.cpu;
        next_phase(player);
    }
    player->now_ns += ns;
    player->clocks.wall += charged.wall;
    player->clocks.cpu += charged.cpu;
}
