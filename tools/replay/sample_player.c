/* A sample stands for a whole period of CPU time, and the gap between two events in which it falls
 * may be a thousand times shorter. So it is a claim on the timed function on top of the stack,
 * which pays from that gap and from its own next gaps. Each sample keeps its weight, timed calls
 * keep their lengths, and the timed function keeps what nothing claims. */
#include "replay/sample_player.h"

#include <assert.h>

#include "replay/alignment.h"
#include "replay/frames.h"
#include "replay/window.h"
#include "trace/sample_reader.h"

/* What a timed function owes. */
typedef struct {
    /* Each claim is its frames, outermost first, their number, and the nanoseconds still owed,
     * which are never 0. The newest is last, and is paid first, so that a slow call gets its own
     * samples. */
    uint32_t *items;
    size_t count, capacity;
    uint64_t called_ns;  /* when its latest call began */
    uint64_t runtime_ns; /* of that call, which were the runtime's and are still to be taken out */
    /* The weight of all its samples; of those in the runtime; and of those still to be taken out of
     * its short calls, each of which gives its share. */
    uint64_t sampled_ns, all_runtime_ns, spread_ns;
} claims;
enum { CLAIM_WORDS = 2 };
/* Taking a sample's weight out of a call of fewer weights than this would falsify its length. It
 * is spread over later calls instead, once there are samples enough to know their share. */
enum { WEIGHTS_IN_A_LONG_CALL = 4, WEIGHTS_FOR_A_SHARE = 16 };

struct sample_player {
    const struct sample_list *list;
    size_t next_block;
    struct sample_reader reader;
    struct sample next;
    uint64_t next_ns; /* UINT64_MAX if there is no next */
    struct alignment alignment;

    claims *claims;          /* by function, as player.functions */
    ARRAY(uint32_t) claimed; /* the functions that have memory for some */
};

static uint64_t timeline_ns(const struct trace *trace, uint32_t file, uint64_t tick)
{
    return trace->files.items[file].start_ns +
           store_tick_time(&trace->store->files.items[file], tick);
}

/* Opens the next block that has samples from `from_ns` on. */
static bool open_block(struct player *player, uint64_t from_ns)
{
    struct sample_player *samples = player->samples;
    while (samples->next_block < samples->list->blocks.count) {
        const struct sample_block *block = &samples->list->blocks.items[samples->next_block++];
        if (timeline_ns(player->trace, block->body.file, block->head.last_tick) >= from_ns &&
            sample_reader_open(&samples->reader, player->trace, block))
            return true;
    }
    return false;
}

/* The cost of the hooks is already out of the gaps, so a sample in one has no time to claim. What
 * the runtime does for a function that is not timed, such as its setjmp, is still in them. */
static bool is_in_a_hook(const struct sample_player *samples)
{
    const struct sample *next = &samples->next;
    return next->is_in_runtime &&
           (!next->depth ||
            !alignment_is_untimed(&samples->alignment, next->frames[next->depth - 1].function,
                                  samples->next_ns));
}

/* Finds the first sample from `from_ns` on that has time to claim. */
static void read_next(struct player *player, uint64_t from_ns)
{
    struct sample_player *samples = player->samples;
    do {
        while (sample_reader_next(&samples->reader, &samples->next)) {
            samples->next_ns =
                timeline_ns(player->trace, samples->reader.block->body.file, samples->next.tick);
            if (samples->next_ns >= from_ns && samples->next.weight_ns && !is_in_a_hook(samples)) {
                alignment_expect(&samples->alignment, &samples->next);
                return;
            }
        }
    } while (open_block(player, from_ns));
    samples->next_ns = UINT64_MAX;
    alignment_expect(&samples->alignment, NULL);
}

void samples_skip(struct player *player, uint64_t end_ns)
{
    if (player->samples->next_ns < end_ns)
        read_next(player, end_ns);
}

static void forget_thread(struct sample_player *samples)
{
    for (; samples->claimed.count; samples->claimed.count--) {
        claims *owed = &samples->claims[samples->claimed.items[samples->claimed.count - 1]];
        free(owed->items);
        *owed = (claims){0};
    }
    alignment_forget(&samples->alignment);
    sample_reader_free(&samples->reader);
    samples->reader = (struct sample_reader){0};
}

void samples_begin_block(struct player *player, const struct stored_block *block)
{
    player->samples = NULL;
    if (!block->samples || player->options->timed_only)
        return;
    if (!player->sample_player) {
        player->sample_player = memory_new(1, sizeof *player->sample_player);
        player->sample_player->claims =
            memory_new(player->trace->functions.count + 1, sizeof(claims));
        alignment_init(&player->sample_player->alignment, player->trace);
    }
    struct sample_player *samples = player->samples = player->sample_player;
    if (samples->list != block->samples) {
        forget_thread(samples);
        samples->list = block->samples;
        samples->next_block = 0;
        read_next(player, block->start_ns);
    }
    samples_skip(player, block->start_ns);
}

void samples_free(struct player *player)
{
    struct sample_player *samples = player->sample_player;
    if (!samples)
        return;
    forget_thread(samples);
    alignment_free(&samples->alignment);
    free(samples->claims);
    free(samples->claimed.items);
    free(samples);
}

void samples_lead_to(struct player *player, uint32_t function)
{
    player->samples->claims[function].called_ns = player->now_ns;
    player->samples->claims[function].runtime_ns = 0;
    const struct bridge *bridge =
        player->options->without_bridges
            ? NULL
            : alignment_bridge(&player->samples->alignment, player, function);
    if (bridge && bridge->functions.count)
        frames_estimate(player, bridge->functions.items, bridge->functions.count);
    else
        frames_drop_estimates(player);
}

/* What is left of a gap. */
struct gap {
    uint64_t ns;
    struct times charged; /* `cpu` <= `wall` */
    bool is_late;         /* it has no CPU time but that of its samples */
    bool is_open_ended;   /* nothing follows it, so it lasts until they are all paid */
};

/* Turns the next sample into a claim. One in a timed function's own code needs none, unless the gap
 * is late. */
static void take_next(struct player *player, const struct gap *gap)
{
    struct sample_player *samples = player->samples;
    uint32_t function;
    size_t first = alignment_place(&samples->alignment, player, &function);
    claims *owed = &samples->claims[function];
    if (!owed->items) {
        *ARRAY_ADD(samples->claimed) = function;
        ARRAY_RESERVE(*owed, CLAIM_WORDS);
    }
    uint64_t weight = samples->next.weight_ns;
    bool is_removed = samples->next.is_in_runtime && !player->options->raw;
    owed->sampled_ns += weight;
    owed->all_runtime_ns += is_removed ? weight : 0;
    if (is_removed &&
        player->now_ns + gap->ns >= owed->called_ns + WEIGHTS_IN_A_LONG_CALL * weight) {
        owed->runtime_ns += weight;
    } else if (is_removed && owed->sampled_ns > WEIGHTS_FOR_A_SHARE * weight) {
        owed->spread_ns += weight;
    } else if (first < samples->next.depth || gap->is_late) {
        ARRAY_RESERVE(*owed, owed->count + samples->next.depth - first + CLAIM_WORDS);
        for (size_t at = first; at < samples->next.depth; at++)
            owed->items[owed->count++] = samples->next.frames[at].function;
        owed->items[owed->count++] = (uint32_t)(samples->next.depth - first);
        owed->items[owed->count++] = samples->next.weight_ns;
    }
    read_next(player, 0);
}

static void pass_part(struct player *player, struct gap *gap, uint64_t ns, struct times charged)
{
    window_charge(player, ns, charged);
    gap->ns -= ns;
    gap->charged.wall -= charged.wall;
    gap->charged.cpu -= charged.cpu;
}

/* The timed frame keeps `ns`. It is charged as little as will let the rest fit in the rest of the
 * gap, so that a sleep does not use up the CPU time of the samples after it. */
static void keep(struct player *player, struct gap *gap, uint64_t ns)
{
    frames_drop_estimates(player);
    uint64_t wall_left = MIN(gap->charged.wall, gap->ns - ns);
    uint64_t cpu_left = MIN(gap->charged.cpu, wall_left);
    if (gap->is_late)
        gap->charged.cpu = cpu_left;
    pass_part(player, gap, ns,
              (struct times){gap->charged.wall - wall_left, gap->charged.cpu - cpu_left});
}

/* Pays the newest claim, for `most_ns` at most. The cost of a hook goes by unseen with it, so that
 * the frames of a claim that takes the whole gap need not close before the gap's event. */
static void pay(struct player *player, struct gap *gap, claims *owed, uint64_t most_ns)
{
    uint32_t *owed_ns = &owed->items[owed->count - 1], depth = owed_ns[-1];
    frames_estimate(player, owed_ns - 1 - depth, depth);
    uint64_t ns = MIN(MIN(most_ns, *owed_ns), gap->charged.cpu);
    pass_part(player, gap, ns == gap->charged.wall ? gap->ns : ns, (struct times){ns, ns});
    *owed_ns -= (uint32_t)ns;
    if (!*owed_ns)
        owed->count -= depth + CLAIM_WORDS;
}

static void remove_runtime(struct player *player, struct gap *gap, claims *owed)
{
    uint64_t ns = MIN(MIN(owed->runtime_ns, gap->charged.cpu), gap->ns);
    pass_part(player, gap, ns, (struct times){0});
    gap->charged.wall -= ns;
    gap->charged.cpu -= ns;
    owed->runtime_ns -= ns;
}

/* Plays the next sample, which fell in the gap, as far as the gap has time for it. */
static void play_next(struct player *player, struct gap *gap, claims *owed)
{
    uint64_t weight = player->samples->next.weight_ns;
    size_t before = owed->count;
    take_next(player, gap);
    if (gap->is_open_ended && gap->charged.cpu < weight)
        *gap = (struct gap){weight, {weight, weight}, true, true};
    if (owed->count > before && gap->charged.cpu && gap->ns)
        pay(player, gap, owed, gap->ns);
}

static void pass_gap(struct player *player, struct gap gap, claims *owed)
{
    struct sample_player *samples = player->samples;
    const uint64_t end_ns = player->now_ns + gap.ns;
    while (gap.ns || samples->next_ns < end_ns) {
        if (owed->runtime_ns && gap.charged.cpu && gap.ns) {
            remove_runtime(player, &gap, owed);
            continue;
        }
        /* A sample stands for the time before it. One that is a little late follows on at once,
         * which keeps the frames whole that it shares with the last. */
        uint64_t weight = samples->next.weight_ns, free_ns = gap.ns;
        if (samples->next_ns < end_ns && samples->next_ns <= player->now_ns + 2 * weight) {
            play_next(player, &gap, owed);
            continue;
        }
        if (samples->next_ns < end_ns)
            free_ns = MIN(gap.ns, samples->next_ns - weight - player->now_ns);
        assert(free_ns);
        if (owed->count && gap.charged.cpu)
            pay(player, &gap, owed, free_ns);
        else
            keep(player, &gap, free_ns);
    }
    /* Rounding can leave a nanosecond. */
    if (gap.charged.wall)
        window_charge(player, 0, gap.charged);
}

static claims *claims_on_top(const struct player *player)
{
    return &player->samples->claims[player->frames[frames_top_timed(player)].call.function];
}

void samples_pass(struct player *player, uint64_t ns, struct times charged)
{
    claims *owed = claims_on_top(player);
    if (owed->spread_ns) {
        double share = (double)owed->all_runtime_ns / (double)owed->sampled_ns;
        uint64_t part = MIN(owed->spread_ns, (uint64_t)(share * (double)charged.cpu));
        owed->spread_ns -= part;
        owed->runtime_ns += part;
    }
    if (player->samples->next_ns < player->now_ns + ns || owed->count || owed->runtime_ns) {
        /* Earlier slices have the samples of a gap's first part, and have shown its CPU time. */
        bool is_late = player->options->carry && player->phase == BEFORE_WINDOW;
        pass_gap(player, (struct gap){ns, charged, is_late, false}, owed);
        return;
    }
    frames_drop_estimates(player);
    window_charge(player, ns, charged);
}

void samples_pass_late(struct player *player, const struct stored_block *block)
{
    const struct trace_store *store = player->trace->store;
    const struct stored_file *file = &store->files.items[block->body.file];
    uint64_t first = block->head.first_tick;
    uint64_t ns = block->is_empty ? store_tick_time(file, first + block->head.ticks) -
                                        store_tick_time(file, first)
                                  : store_ticks_to_ns(file, block->late_ticks);
    bool is_last =
        block + 1 == store->blocks.items + store->blocks.count || block[1].thread != block->thread;
    window_charge(player, 0, (struct times){0}); /* the window may begin here */
    pass_gap(player, (struct gap){ns, {ns, ns}, true, is_last}, claims_on_top(player));
    frames_drop_estimates(player);
}
