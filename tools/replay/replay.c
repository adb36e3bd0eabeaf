/* Picks the blocks that a replay needs, and deals them to players. */
#include "replay/replay.h"

#include <stdatomic.h>

#include "base/processors.h"
#include "replay/player.h"

/* Each worker costs a block's buffers and the consumer's tables. */
enum { WORKER_LIMIT = 16 };

struct replay {
    struct trace *trace;
    const struct replay_options *options;
    const struct replay_consumer *consumer;
    bool is_in_order;
    ARRAY(const struct stored_block *) blocks;
    _Atomic size_t next;
    _Atomic bool is_cancelled;
    struct pieces pieces;
    pthread_mutex_t progress_lock;
    uint64_t events, events_done;
};

struct worker {
    struct replay *replay;
    void *context;
    pthread_t thread;
    bool is_started;
};

static bool is_wanted(const struct replay_options *options, const struct stored_block *block)
{
    return (!options->threads || options->threads[block->thread]) &&
           block->end_ns >= options->from_ns &&
           (!options->to_ns || block->start_ns < options->to_ns);
}

static void report_progress(struct replay *replay, uint64_t events)
{
    const struct replay_options *options = replay->options;
    if (!options->progress)
        return;
    pthread_mutex_lock(&replay->progress_lock);
    replay->events_done += events;
    double done = (double)replay->events_done / (double)MAX(replay->events, 1);
    if (!options->progress(options->progress_context, done))
        replay->is_cancelled = true;
    pthread_mutex_unlock(&replay->progress_lock);
}

/* A chain, and all of a sampled thread's blocks, go to the worker that took the first. */
static bool goes_with_previous(const struct replay *replay, size_t index)
{
    const struct stored_block *const *blocks = replay->blocks.items;
    return index && index < replay->blocks.count &&
           (blocks[index]->head.is_chained ||
            (blocks[index]->samples && blocks[index]->samples == blocks[index - 1]->samples));
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    struct replay *replay = worker->replay;
    struct player player;
    player_init(&player, replay->trace, replay->options, replay->consumer, worker->context,
                &replay->pieces);
    for (size_t index; !replay->is_cancelled && (index = replay->next++) < replay->blocks.count;) {
        if (goes_with_previous(replay, index))
            continue;
        do {
            player_play(&player, replay->blocks.items[index]);
            report_progress(replay, replay->blocks.items[index]->head.events);
        } while (!replay->is_cancelled && goes_with_previous(replay, ++index));
        if (!replay->is_in_order)
            player_stop(&player);
    }
    player_stop(&player);
    player_free(&player);
    return NULL;
}

/* A chained block needs those before it, back to one that has the whole stack. */
static void pick_blocks(struct replay *replay)
{
    const struct trace_store *store = replay->trace->store;
    for (size_t i = 0, unpicked = 0; i < store->blocks.count; i++) {
        if (!store->blocks.items[i].head.is_chained)
            unpicked = i;
        if (!is_wanted(replay->options, &store->blocks.items[i]))
            continue;
        for (; unpicked <= i; unpicked++) {
            *ARRAY_ADD(replay->blocks) = &store->blocks.items[unpicked];
            replay->events += store->blocks.items[unpicked].head.events;
        }
    }
}

static void play(struct replay *replay, void *const *contexts, size_t count)
{
    pick_blocks(replay);
    pieces_init(&replay->pieces, replay->options->carry);
    pthread_mutex_init(&replay->progress_lock, NULL);
    struct worker *workers = memory_new(count, sizeof *workers);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (struct worker){.replay = replay, .context = contexts[i]};
        /* A thread that cannot start leaves its share to the others. */
        if (i > 0 && i < replay->blocks.count)
            workers[i].is_started = !pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    work(&workers[0]);
    for (size_t i = 1; i < count; i++)
        if (workers[i].is_started)
            pthread_join(workers[i].thread, NULL);
    free(workers);
    pthread_mutex_destroy(&replay->progress_lock);
    pieces_finish(&replay->pieces, replay->options->carry);
    free(replay->blocks.items);
}

void replay_in_order(struct trace *trace, const struct replay_options *options,
                     const struct replay_consumer *consumer, void *context)
{
    struct replay replay = {
        .trace = trace, .options = options, .consumer = consumer, .is_in_order = true};
    play(&replay, &context, 1);
}

size_t replay_workers(const struct trace *trace)
{
    return MAX(1, MIN(MIN(processor_count(), WORKER_LIMIT), trace->store->blocks.count));
}

void replay_in_parallel(struct trace *trace, const struct replay_options *options,
                        const struct replay_consumer *consumer, void *const *contexts, size_t count)
{
    struct replay replay = {.trace = trace, .options = options, .consumer = consumer};
    play(&replay, contexts, count);
}

struct replay_carry *replay_carry_next(const struct replay_carry *earlier)
{
    struct replay_carry *carry = memory_new(1, sizeof *carry);
    if (earlier)
        carry->before = pieces_carried(earlier);
    return carry;
}

void replay_carry_free(struct replay_carry *carry)
{
    map_free_with(&carry->before, free);
    map_free_with(&carry->after, free);
    free(carry);
}
