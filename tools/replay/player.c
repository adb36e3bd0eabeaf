/* Decodes a block's events, and opens and closes frames by them. */
#include "replay/player.h"

#include "replay/frames.h"
#include "replay/gaps.h"
#include "replay/sample_player.h"

enum { DEBT_LIMIT_HOOKS = 16 };

void player_init(struct player *player, struct trace *trace, const struct replay_options *options,
                 const struct replay_consumer *consumer, void *context, struct pieces *pieces)
{
    *player = (struct player){
        .trace = trace,
        .options = options,
        .consumer = *consumer,
        .context = context,
        .pieces = pieces,
        .functions = memory_new(trace->functions.count + 1, sizeof *player->functions),
    };
    for (size_t i = 0; i < trace->functions.count; i++) {
        player->functions[i].is_guest = trace->functions.items[i].kind == FUNCTION_GUEST;
        player->shows_hiders |= trace->functions.items[i].may_hide_callers &&
                                (!options->functions || options->functions[i]);
    }
    frames_grow(player);
}

void player_free(struct player *player)
{
    samples_free(player);
    body_reader_free(&player->reader);
    free(player->frames);
    free(player->functions);
}

void player_stop(struct player *player)
{
    player->played = NULL;
    player->is_stopping = true;
    while (player->depth) {
        struct frame *top = &player->frames[player->depth];
        top->call.flags |= top->is_estimated ? 0 : CALL_AT_SEAM;
        frames_close(player, player->depth, top->is_estimated ? CLOSE_RETURNED : CLOSE_SUSPENDED);
    }
    player->is_stopping = false;
}

static inline bool find_function(const struct decoder *decoder, uint64_t number, uint32_t *function)
{
    if (number >= decoder->file->functions.count)
        return false;
    *function = decoder->file->functions.items[number];
    return true;
}

static inline bool play_call(struct player *player, const struct decoder *decoder, uint64_t number,
                             size_t index, bool is_leaf)
{
    uint32_t function;
    if (!find_function(decoder, number, &function))
        return false;
    if (player->samples)
        samples_lead_to(player, function);
    player->newest_call = decoder->first_id + index;
    struct frame *frame = frames_push(player, function, player->newest_call, CALL_COUNTS);
    if (!frame)
        return false;
    frames_show(player, frame);
    if (is_leaf)
        frames_pop(player);
    return true;
}

struct continued {
    uint32_t function;
    uint64_t id, piece;
    bool is_counted, is_at_seam;
};

static bool scan_continued(struct decoder *decoder, struct continued *continued)
{
    uint64_t number = scan_number(&decoder->extra);
    continued->id =
        scan_number(&decoder->extra) + (decoder->file->serial_base << FORMAT_INDEX_BITS);
    uint64_t piece = scan_number(&decoder->extra);
    continued->piece = piece >> 1;
    continued->is_counted = piece & 1;
    return find_function(decoder, number, &continued->function);
}

static bool play_continued(struct player *player, const struct continued *continued)
{
    if (player->samples)
        samples_lead_to(player, continued->function);
    uint32_t flags = CALL_CONTINUED | (continued->is_at_seam ? CALL_AT_SEAM : 0);
    struct frame *frame = frames_push(player, continued->function, continued->id, flags);
    if (!frame)
        return false;
    frame->first_piece = frame->last_piece = continued->piece;
    frame->is_counted = continued->is_counted;
    frames_show(player, frame);
    return true;
}

static bool play_close(struct player *player, struct decoder *decoder, uint64_t ticks)
{
    uint64_t how = scan_number(&decoder->extra), above = scan_number(&decoder->extra);
    if (how >= CLOSE_KINDS)
        return false;
    const struct frame *top = &player->frames[player->depth];
    bool is_yield =
        how == CLOSE_SUSPENDED && ticks && player->functions[top->call.function].is_guest;
    gaps_pass(player, decoder, SYMBOL_CLOSE, ticks,
              is_yield                ? decoder->guest_hook
              : how == CLOSE_RETURNED ? decoder->hook
                                      : 0);
    frames_drop_estimates(player);
    size_t index = player->depth;
    while (index && (player->frames[index].is_estimated || above--))
        index--;
    if (index)
        frames_close(player, index, (enum close)how);
    return index;
}

/* Plays what is neither a call nor a plain return, with the gap before it. */
__attribute__((noinline)) static bool play_rare(struct player *player, struct decoder *decoder,
                                                size_t index, uint64_t ticks)
{
    unsigned symbol = decoder->symbols[index];
    if (symbol == SYMBOL_CLOSE)
        return play_close(player, decoder, ticks);
    /* Under an adapter, a generator resumes. The frames that follow at once had no event. */
    bool is_resume = symbol == SYMBOL_CONTINUE && ticks && decoder->guest_hook != decoder->hook;
    gaps_pass(player, decoder, symbol, ticks, is_resume ? decoder->guest_hook : 0);
    struct continued continued = {.id = decoder->first_id + index,
                                  .is_at_seam = index < decoder->resumed};
    switch (symbol) {
    case SYMBOL_SUSPEND_GUESTS:
        frames_drop_estimates(player);
        frames_suspend_guests(player);
        return true;
    case SYMBOL_CONTINUE:
        return scan_continued(decoder, &continued) && play_continued(player, &continued);
    case SYMBOL_REENTER:
        return find_function(decoder, scan_number(&decoder->extra), &continued.function) &&
               play_continued(player, &continued);
    default:
        return symbol >= SYMBOL_TICK && symbol <= SYMBOL_WAITED;
    }
}

/* The decoder. False if the event makes no sense. */
static inline bool play_event(struct player *player, struct decoder *decoder, size_t index)
{
    unsigned symbol = decoder->symbols[index];
    uint64_t ticks = decoder->deltas[index];
    bool is_long = ticks == DELTA_WIDE;
    if (is_long)
        ticks = scan_number(&decoder->extra);
    bool is_wide = symbol == SYMBOL_WIDE_ENTER || symbol == SYMBOL_WIDE_LEAF;
    if (symbol != SYMBOL_EXIT && symbol < SYMBOL_FIRST_CALL && !is_wide)
        return play_rare(player, decoder, index, ticks);
    uint64_t number = is_wide ? scan_number(&decoder->extra) : (symbol - SYMBOL_FIRST_CALL) / 2;
    uint32_t function = player->frames[frames_top_timed(player)].call.function;
    if (symbol != SYMBOL_EXIT && !find_function(decoder, number, &function))
        return false;
    uint64_t hook = gaps_hook_of(player, decoder, function);
    if (is_long)
        gaps_pass(player, decoder, symbol, ticks, hook);
    else
        gaps_pass_running(player, decoder, 0, ticks * decoder->file->tick_ns, hook);
    if (symbol != SYMBOL_EXIT)
        return play_call(player, decoder, number, index,
                         is_wide ? symbol == SYMBOL_WIDE_LEAF : symbol & 1);
    frames_drop_estimates(player);
    if (!player->depth)
        return false;
    frames_pop(player);
    return true;
}

/* play_event() for a batch of plain calls and returns, where there are no samples. It is here
 * because a report of Lua takes a quarter longer without it: this keeps the clocks in registers.
 * With `is_plain` nothing is hidden, and all hooks cost alike. Returns the index of the first event
 * that it leaves. */
static inline __attribute__((always_inline)) size_t
play_batch(struct player *player, struct decoder *decoder, size_t index, size_t to, bool is_plain)
{
    enum { BATCH = 256 }; /* so that its time fits in the fractions */
    const uint64_t tick_ns = decoder->file->tick_ns, plain_hook = decoder->hook;
    const uint64_t start_ns = player->now_ns;
    const uint64_t latest_ns = start_ns + (tick_ns * BATCH * DELTA_WIDE >> 32) + 1;
    const bool may_hide = start_ns >= player->hiding_from_ns;
    if (latest_ns >= player->plain_until_ns || player->phase != IN_WINDOW ||
        may_hide != (latest_ns >= player->hiding_from_ns))
        return index;
    const uint32_t flags = CALL_COUNTS | (may_hide ? CALL_CALLER_ESTIMATED : 0);
    const struct times start = player->clocks;
    const uint32_t *functions = decoder->file->functions.items;
    uint64_t now = decoder->now_fraction, wall = decoder->wall_fraction;
    struct frame *top = &player->frames[player->depth],
                 *last = &player->frames[player->capacity - 1];
    for (to = MIN(to, index + BATCH); index < to; index++) {
        uint32_t symbol = decoder->symbols[index], number = (symbol - SYMBOL_FIRST_CALL) / 2;
        uint64_t gap = decoder->deltas[index];
        if (gap == DELTA_WIDE ||
            (symbol == SYMBOL_EXIT ? (top->call.flags & CALL_CONTINUED) || top == player->frames
                                   : number >= decoder->file->functions.count || top == last))
            break;
        now += gap *= tick_ns;
        uint64_t hook =
            is_plain ? plain_hook
                     : gaps_hook_of(player, decoder,
                                    symbol == SYMBOL_EXIT ? top->call.function : functions[number]);
        wall += gaps_pay_debt(&player->functions[top->call.function].debt, gap, hook,
                              decoder->debt_limit);
        uint64_t now_ns = start_ns + (now >> 32);
        struct times clocks = {start.wall + (wall >> 32), start.cpu + (wall >> 32)};
        if (symbol == SYMBOL_EXIT) {
            if (is_plain || top->shown == &top->call)
                frames_return(player, &top->call, now_ns, clocks);
            top--;
            continue;
        }
        player->newest_call = decoder->first_id + index;
        frames_fill(player, top + 1, functions[number], player->newest_call, flags);
        if (!is_plain && !frames_may_show(player, top + 1)) {
            top[1].shown = top->shown;
            top += !(symbol & 1);
            continue;
        }
        frames_begin(player, top + 1, top->shown, now_ns, clocks);
        if (symbol & 1)
            frames_return(player, &top[1].call, now_ns, clocks);
        else
            top++;
    }
    player->depth = (size_t)(top - player->frames);
    player->now_ns = start_ns + (now >> 32);
    player->clocks = (struct times){start.wall + (wall >> 32), start.cpu + (wall >> 32)};
    decoder->now_fraction = (uint32_t)now;
    decoder->wall_fraction = (uint32_t)wall;
    return index;
}

static __attribute__((noinline)) size_t
play_plain_batch(struct player *player, struct decoder *decoder, size_t index, size_t to)
{
    return play_batch(player, decoder, index, to, true);
}

static __attribute__((noinline)) size_t
play_any_batch(struct player *player, struct decoder *decoder, size_t index, size_t to)
{
    return play_batch(player, decoder, index, to, false);
}

static bool play_events(struct player *player, struct decoder *decoder, size_t from, size_t to)
{
    bool is_plain = !player->options->functions && !player->options->max_depth &&
                    decoder->guest_hook == decoder->hook;
    for (size_t index = from; index < to && player->phase != AFTER_WINDOW; index++) {
        if (!player->samples)
            index = (is_plain ? play_plain_batch : play_any_batch)(player, decoder, index, to);
        if (index == to)
            break;
        if (!play_event(player, decoder, index))
            return false;
    }
    return !decoder->extra.failed;
}

/* True if the block begins with the very frames that are open, which then need not be cut. */
static bool carry_frames_on(struct player *player, struct decoder *decoder,
                            const struct stored_block *block)
{
    if (!player->depth || player->thread != block->thread)
        return false;
    struct decoder ahead = *decoder;
    uint64_t left = block->head.resumed;
    for (size_t i = 1; i <= player->depth; i++) {
        struct continued continued;
        const struct frame *frame = &player->frames[i];
        if (!frame->is_estimated &&
            (!left-- || !scan_continued(&ahead, &continued) || continued.id != frame->call.id ||
             continued.piece != frame->last_piece + 1))
            return false;
    }
    if (left)
        return false;
    for (size_t i = 1; i <= player->depth; i++) {
        player->frames[i].last_piece++;
        frames_claim_debt(player, player->frames[i].call.function);
    }
    *decoder = ahead;
    return true;
}

static void restart(struct player *player, const struct stored_block *block)
{
    player_stop(player);
    player->now_ns = block->start_ns;
    player->thread = block->thread;
    player->phase = BEFORE_WINDOW;
    player->phase_end_ns = player->options->from_ns;
}

/* Frames that never returned stay open for as long as samples show their thread to be alive. */
static bool play_block(struct player *player, struct decoder *decoder,
                       const struct stored_block *block, size_t from)
{
    size_t events = block->head.events;
    if (!block->late_ticks || !player->samples)
        return play_events(player, decoder, from, events);
    size_t closing = events - MIN(block->head.open_at_end, events - from);
    if (!play_events(player, decoder, from, closing))
        return false;
    if (player->phase == AFTER_WINDOW)
        return true;
    samples_pass_late(player, block);
    return play_events(player, decoder, closing, events);
}

void player_play(struct player *player, const struct stored_block *block)
{
    const struct events_head *head = &block->head;
    samples_begin_block(player, block);
    const struct trace_file *about = &player->trace->files.items[block->body.file];
    player->hiding_from_ns = player->shows_hiders ? about->hiding_from_ns : UINT64_MAX;
    if (block->is_empty) {
        restart(player, block);
        if (player->samples)
            samples_pass_late(player, block);
        return;
    }
    /* Damage to one block of a chain loses the stack for the rest. */
    if (head->is_chained && player->played != block - 1)
        return;
    if (!store_read_body(player->trace, &player->reader, &block->body,
                         3 * head->events + head->extra_size))
        return;
    const struct stored_file *file = &player->trace->store->files.items[block->body.file];
    const uint8_t *plain = player->reader.plain.items;
    struct decoder decoder = {
        .file = file,
        .symbols = (const uint16_t *)plain,
        .deltas = plain + 2 * head->events,
        .extra = {plain + 3 * head->events, plain + player->reader.plain.count, false},
        .first_id = (file->serial_base + head->serial) << FORMAT_INDEX_BITS,
        .resumed = head->resumed,
        .hook = player->options->raw ? 0 : MIN(head->hook_cost, 1 << 20) * (file->tick_ns >> 8),
    };
    decoder.guest_hook =
        decoder.hook + (player->options->raw ? 0 : MIN(head->guest_cost, 1 << 20) << 24);
    /* A sampled clock charges a function in rare, large steps, and its debt must wait for one. */
    player->has_sampled_clock = about->clock == TRACE_CLOCK_SAMPLED;
    decoder.debt_limit =
        player->has_sampled_clock ? (uint64_t)100000 << 32 : decoder.guest_hook * DEBT_LIMIT_HOOKS;
    player->blocks_played += !head->is_chained;
    player->newest_call = 0;

    bool carries_on = head->is_chained || carry_frames_on(player, &decoder, block);
    if (!carries_on)
        restart(player, block);
    gaps_advance_slowly(player, MAX(block->start_ns, player->now_ns) - player->now_ns,
                        (struct times){0});
    if (play_block(player, &decoder, block, carries_on ? head->resumed : 0))
        player->played = block;
    else
        store_add_damage(player->trace, block->body.file);
}
