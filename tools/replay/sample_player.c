/* A sample stands for a whole period of CPU time, and the gap between two events in which it falls
 * may be a thousand times shorter. So it is a claim on the function on top of the stack, which pays
 * from the rest of that gap and from its own next gaps. Totals are unbiased, and no frame gives
 * more time than it has. */
#include "replay/sample_player.h"

#include "replay/frames.h"
#include "replay/gaps.h"

/* A function that has this many unpaid claims takes no more: they would be paid far from where they
 * were made. */
enum { CLAIM_LIMIT = 128 };

struct claim {
    uint64_t id;
    uint32_t function, ns;
};

/* A queue, oldest first. */
struct claims {
    uint32_t first, count;
    struct claim items[CLAIM_LIMIT];
};

struct sample_player {
    const struct sample_list *list;
    size_t next_block;
    struct body_reader reader;
    struct scanner rows;
    uint64_t tick;

    /* The next sample. */
    uint64_t next_ns; /* UINT64_MAX if there is none */
    struct claim next;

    struct claims **claims;  /* by function, as player.functions; NULL until it has had one */
    ARRAY(uint32_t) claimed; /* the functions for which it is not NULL */
};

static uint64_t timeline_ns(const struct trace *trace, uint32_t file, uint64_t tick)
{
    const struct stored_file *stored = &trace->store->files.items[file];
    return trace->files.items[file].start_ns +
           store_ticks_to_ns(stored, MAX(tick, stored->start_tick) - stored->start_tick);
}

/* Opens the next block that has samples from `from_ns` on. */
static bool open_block(struct player *player, uint64_t from_ns)
{
    struct sample_player *samples = player->samples;
    while (samples->next_block < samples->list->blocks.count) {
        const struct sample_block *block = &samples->list->blocks.items[samples->next_block++];
        if (timeline_ns(player->trace, block->body.file, block->head.last_tick) < from_ns ||
            !store_read_body(player->trace, &samples->reader, &block->body, block->head.size))
            continue;
        const uint8_t *bytes = samples->reader.plain.items;
        samples->rows = (struct scanner){bytes, bytes + block->head.size, false};
        samples->tick = block->head.first_tick;
        samples->next.ns = (uint32_t)block->head.period_ns;
        /* Above every call's id, and apart from those of other blocks and files. */
        samples->next.id = (uint64_t)1 << 63 | (uint64_t)block->body.file << 52 |
                           block->body.offset * (FORMAT_BLOCK_SAMPLES / 64);
        return true;
    }
    return false;
}

static void read_next(struct player *player, uint64_t from_ns)
{
    struct sample_player *samples = player->samples;
    samples->next_ns = UINT64_MAX;
    if (samples->rows.at == samples->rows.end && !open_block(player, from_ns))
        return;
    uint32_t file = samples->list->blocks.items[0].body.file;
    const struct stored_file *stored = &player->trace->store->files.items[file];
    samples->tick += scan_number(&samples->rows);
    uint64_t number = scan_number(&samples->rows);
    if (samples->rows.failed || number >= stored->functions.count) {
        store_add_damage(player->trace, file);
        return;
    }
    samples->next.id++;
    samples->next.function = stored->functions.items[number];
    samples->next_ns = timeline_ns(player->trace, file, samples->tick);
}

void samples_skip(struct player *player, uint64_t end_ns)
{
    while (player->samples->next_ns < end_ns)
        read_next(player, end_ns);
}

static void drop_claims(struct sample_player *samples)
{
    for (; samples->claimed.count; samples->claimed.count--) {
        uint32_t function = samples->claimed.items[samples->claimed.count - 1];
        free(samples->claims[function]);
        samples->claims[function] = NULL;
    }
}

void samples_begin_block(struct player *player, const struct stored_block *block)
{
    player->samples = NULL;
    if (!block->samples)
        return;
    if (!player->sample_player) {
        player->sample_player = memory_new(1, sizeof *player->sample_player);
        player->sample_player->claims =
            memory_new(player->trace->functions.count + 1, sizeof(struct claims *));
    }
    struct sample_player *samples = player->samples = player->sample_player;
    if (samples->list != block->samples) {
        drop_claims(samples);
        samples->list = block->samples;
        samples->next_block = 0;
        samples->rows = (struct scanner){0};
        read_next(player, block->start_ns);
    }
    samples_skip(player, block->start_ns);
}

void samples_free(struct player *player)
{
    struct sample_player *samples = player->sample_player;
    if (!samples)
        return;
    drop_claims(samples);
    body_reader_free(&samples->reader);
    free(samples->claims);
    free(samples->claimed.items);
    free(samples);
}

static void take_next(struct player *player, uint32_t owner)
{
    struct sample_player *samples = player->samples;
    if (!samples->claims[owner]) {
        samples->claims[owner] = memory_new(1, sizeof(struct claims));
        *ARRAY_ADD(samples->claimed) = owner;
    }
    struct claims *claims = samples->claims[owner];
    if (claims->count < CLAIM_LIMIT)
        claims->items[(claims->first + claims->count++) % CLAIM_LIMIT] = samples->next;
    read_next(player, 0);
}

/* What is left of a gap. */
struct gap {
    uint64_t ns;
    struct times charged;
    size_t depth; /* of the traced frame that it belongs to */
    bool is_late;
};

static void pass_part(struct player *player, struct gap *gap, uint64_t ns, struct times charged)
{
    gaps_charge(player, ns, charged);
    gap->ns -= ns;
    gap->charged.wall -= charged.wall;
    gap->charged.cpu -= charged.cpu;
}

static void close_sampled(struct player *player, const struct gap *gap)
{
    if (player->depth > gap->depth)
        frames_close(player, player->depth, CLOSE_RETURNED);
}

/* The traced frame keeps `ns`. It is charged as little as will let the rest fit in the rest of the
 * gap, so that a sleep does not use up the CPU time of the samples after it. */
static void keep(struct player *player, struct gap *gap, uint64_t ns)
{
    close_sampled(player, gap);
    uint64_t wall_left = MIN(gap->charged.wall, gap->ns - ns);
    uint64_t cpu_left = MIN(gap->charged.cpu, wall_left);
    if (gap->is_late)
        gap->charged.cpu = cpu_left;
    pass_part(player, gap, ns,
              (struct times){gap->charged.wall - wall_left, gap->charged.cpu - cpu_left});
}

/* Pays the oldest claim, for `ns` at most. */
static void pay(struct player *player, struct gap *gap, struct claims *claims, uint64_t ns)
{
    struct claim *claim = &claims->items[claims->first];
    if (player->frames[player->depth].call.function != claim->function)
        close_sampled(player, gap);
    struct frame *frame =
        player->depth == gap->depth ? frames_push(player, claim->function, claim->id, 0) : NULL;
    if (frame) {
        frame->is_counted = false;
        frames_show(player, frame);
    }
    ns = MIN(MIN(ns, claim->ns), gap->charged.cpu);
    pass_part(player, gap, ns, (struct times){ns, ns});
    claim->ns -= (uint32_t)ns;
    if (!claim->ns) {
        claims->first = (claims->first + 1) % CLAIM_LIMIT;
        claims->count--;
    }
}

static void pass_gap(struct player *player, struct gap gap)
{
    struct sample_player *samples = player->samples;
    uint32_t owner = player->frames[player->depth].call.function;
    while (gap.ns) {
        while (samples->next_ns <= player->now_ns)
            take_next(player, owner);
        struct claims *claims = samples->claims[owner];
        uint64_t to_next = MIN(gap.ns, samples->next_ns - player->now_ns);
        if (claims && claims->count && gap.charged.cpu) {
            pay(player, &gap, claims, to_next);
        } else if (player->depth > gap.depth && to_next < gap.ns &&
                   to_next < samples->next.ns / 8 && gap.charged.cpu > to_next) {
            /* The timer came a little late. The code ran on meanwhile, so its frame stays whole. */
            pass_part(player, &gap, to_next, (struct times){to_next, to_next});
        } else {
            keep(player, &gap, to_next);
        }
    }
    close_sampled(player, &gap);
    if (gap.charged.wall)
        gaps_charge(player, 0, gap.charged);
}

void samples_pass(struct player *player, uint64_t ns, struct times charged)
{
    const struct sample_player *samples = player->samples;
    const struct claims *claims = samples->claims[player->frames[player->depth].call.function];
    if (samples->next_ns >= player->now_ns + ns && !(claims && claims->count))
        gaps_charge(player, ns, charged);
    else
        pass_gap(player, (struct gap){ns, charged, player->depth, false});
}

void samples_pass_late(struct player *player, const struct stored_block *block)
{
    const struct stored_file *file = &player->trace->store->files.items[block->body.file];
    uint64_t ns = store_ticks_to_ns(file, block->is_empty ? block->head.ticks : block->late_ticks);
    gaps_charge(player, 0, (struct times){0}); /* the window may begin here */
    pass_gap(player, (struct gap){ns, {ns, ns}, player->depth, true});
}
