#include "record/drain.h"

#include <stdatomic.h>

#include "record/crowd.h"
#include "record/endings.h"

enum {
    /* Names that have not come after this many passes are not coming. */
    COUNTER_PATIENCE = 4,
    CATCH_UP_PASSES = 1 << 20,
};

struct process {
    uint32_t serial;
    struct watched first_thread;
    bool is_gone;
};

struct drain {
    struct shared *shared;
    struct ingest *ingest;
    struct drain_hooks hooks;
    struct reader readers[SESSION_THREADS];
    uint32_t slots_used;
    ARRAY(struct process) processes;
    struct map known_processes;
    struct census census;
    struct endings endings;
    struct silence_round round;
    struct lookout lookout;
    struct crowd crowd;
    bool has_stalls, was_busy; /* in the pass before */
};

static void take_blob(void *context, const struct ingest_event *event, enum blob type,
                      const uint8_t *bytes, size_t size)
{
    const struct drain *drain = context;
    drain->hooks.blob(drain->hooks.context, event, type, bytes, size);
}

static struct reader *reader_of(struct drain *drain, const struct slot *slot)
{
    return &drain->readers[slot - drain->shared->session->slots];
}

static void take_counters(void *context, const struct ingest_event *event, uint64_t page,
                          uint64_t chunk)
{
    struct drain *drain = context;
    if (!counters_add_page(&reader_of(drain, event->owner)->counters, page,
                           reader_chunk(drain->shared, chunk)))
        ingest_damage(drain->ingest);
}

static const volatile struct tape *find_tape(void *context, uint64_t chunk)
{
    const struct shared *shared = ((const struct drain *)context)->shared;
    return reader_chunk(shared, chunk + TAPE_CHUNKS - 1) ? reader_chunk(shared, chunk) : NULL;
}

static void release_tape(void *context, void *owner)
{
    reader_release_tape(reader_of(context, owner), owner);
}

static bool find_waiter(void *context, size_t index, struct lookout_thread *thread);
static bool catch_up_with(void *context, size_t index);

struct drain *drain_open(struct shared *shared, struct writer *writer, uint64_t start_tick,
                         const struct drain_hooks *hooks)
{
    struct drain *drain = memory_new(1, sizeof *drain);
    drain->shared = shared;
    drain->hooks = *hooks;
    struct ingest_hooks ours = {.context = drain,
                                .blob = take_blob,
                                .counters = take_counters,
                                .find_tape = find_tape,
                                .release_tape = release_tape};
    drain->ingest = ingest_open(writer, start_tick, &ours);
    drain->endings = (struct endings){.shared = shared,
                                      .pid_namespace = (uint32_t)shared->session->pid_namespace,
                                      .writer = writer,
                                      .crashed = hooks->crashed,
                                      .context = hooks->context};
    drain->round = (struct silence_round){.shared = shared, .writer = writer};
    drain->lookout =
        (struct lookout){writer, drain, .find = find_waiter, .catch_up = catch_up_with};
    drain->crowd =
        (struct crowd){shared, drain->ingest, writer, drain->readers, .crew = crew_open()};
    return drain;
}

struct ingest *drain_ingest(struct drain *drain)
{
    return drain->ingest;
}

static bool is_gone(struct drain *drain, struct watched *thread)
{
    return census_is_gone(&drain->census, drain->shared, thread);
}

static bool have_one_pid(const struct watched *a, const struct watched *b)
{
    return a->owner >> 32 == b->owner >> 32 &&
           (!(a->owner & SLOT_UNSEEN) ||
            (a->pid_namespace && a->pid_namespace == b->pid_namespace));
}

static void meet_process(struct drain *drain, const struct reader *reader)
{
    if (map_get(&drain->known_processes, reader->process))
        return;
    map_put(&drain->known_processes, reader->process, 1);
    /* An exec keeps the pid, and the first thread's id. */
    for (size_t i = 0; i < drain->slots_used; i++) {
        struct reader *other = &drain->readers[i];
        if (other->stream && have_one_pid(&other->thread, &reader->thread))
            other->is_gone |= other->process < reader->process;
    }
    struct watched first = reader->thread;
    first.owner = first.owner >> 32 << 32 | (first.owner & ~SLOT_UNSEEN) >> 32;
    *ARRAY_ADD(drain->processes) = (struct process){reader->process, first, false};
}

static bool open_reader(struct drain *drain, struct reader *reader, struct slot *slot)
{
    if (!slot->published)
        return false;
    *reader =
        (struct reader){.thread = {.owner = slot->owner, .pid_namespace = slot->pid_namespace},
                        .process = slot->process};
    reader->stream = stream_open(drain->ingest, slot);
    meet_process(drain, reader);
    reader->life = endings_join(&drain->endings, reader->process, &reader->thread);
    return true;
}

static void free_slot(struct drain *drain, struct slot *slot)
{
    struct session *session = drain->shared->session;
    uint16_t owner = (uint16_t)(slot - session->slots + 1);
    uint32_t used = session->chunks_used;
    for (uint32_t i = 0; i < MIN(used, drain->shared->pool_chunks); i++) {
        if (atomic_load_explicit(&session->chunk_owners[i], memory_order_relaxed) != owner)
            continue;
        if (i >= SESSION_DIRTY_CHUNKS)
            shared_clear_chunk(reader_chunk(drain->shared, i));
        session->chunk_owners[i] = 0;
    }
    slot->published = slot->consumed = slot->is_waiting = slot->is_exiting = 0;
    slot->tapes_ended = slot->tapes_consumed = 0;
    slot->pid_namespace = 0;
    slot->owner = 0;
}

/* False while the names of some are still to come. */
static bool add_counters(struct drain *drain, struct reader *reader)
{
    enum counters_status status = counters_take(&reader->counters, reader->stream, NULL, 0);
    if (status == COUNTERS_LACK_NAMES && reader->counter_tries++ < COUNTER_PATIENCE)
        return false;
    if (status != COUNTERS_TAKEN)
        ingest_damage(drain->ingest);
    return true;
}

static void close_reader(const struct drain *drain, struct reader *reader)
{
    if (drain->hooks.thread_ended)
        drain->hooks.thread_ended(drain->hooks.context, reader->process,
                                  census_pid(&reader->thread), stream_top(reader->stream));
    endings_leave(reader->life, stream_top(reader->stream).has_called_exit,
                  silence_ends_in_exec(&reader->silence));
    stream_close(reader->stream);
    counters_free(&reader->counters);
    lookout_forget(&reader->waiter);
    *reader = (struct reader){0};
}

/* A thread that died inside a call lasts until the last event of its process, which may be in a
 * slot that this pass has yet to read. */
static bool must_linger(struct reader *reader)
{
    bool is_first_time = !reader->has_lingered;
    reader->has_lingered = true;
    return is_first_time && stream_top(reader->stream).depth;
}

static void drain_slot(struct drain *drain, uint32_t index, enum drain_depth depth,
                       struct drain_pass *pass)
{
    struct reader *reader = &drain->readers[index];
    struct slot *slot = &drain->shared->session->slots[index];
    if (!reader->stream && !open_reader(drain, reader, slot)) {
        /* It was killed between taking the slot and its first chunk. */
        uint64_t owner = slot->owner;
        if (reader->thread.owner != owner)
            reader->thread = (struct watched){.owner = owner};
        if (depth == DRAIN_AND_REAP && owner && is_gone(drain, &reader->thread) &&
            !slot->published) {
            reader->thread = (struct watched){0};
            free_slot(drain, slot);
        }
        return;
    }
    /* Asked before the last read, so that nothing can come after it. */
    if (!reader->is_gone && (depth == DRAIN_AND_REAP || slot->is_exiting))
        reader->is_gone = reader->life->is_dead || is_gone(drain, &reader->thread);
    uint32_t before = reader_chunks_taken(reader);
    bool is_stalled = (!reader->was_read || reader->is_gone) &&
                      !reader_read(reader, slot, drain->shared, drain->ingest,
                                   depth != DRAIN_FULL_CHUNKS || reader->is_gone);
    reader->was_read = false;
    reader->is_stalled = is_stalled;
    pass->chunks += reader_chunks_taken(reader) - before;
    if (!reader->is_gone) {
        pass->threads++;
    } else if (!is_stalled && !must_linger(reader) && add_counters(drain, reader)) {
        close_reader(drain, reader);
        free_slot(drain, slot);
        pass->chunks++;
    } else {
        pass->has_stalls = true;
    }
}

/* A process is forgotten one reaping after it is seen to be gone, when its threads have been. */
static void reap_processes(struct drain *drain)
{
    size_t kept = 0;
    for (size_t i = 0; i < drain->processes.count; i++) {
        struct process process = drain->processes.items[i];
        if (process.is_gone && ingest_forget_process(drain->ingest, process.serial)) {
            map_remove(&drain->known_processes, process.serial);
            endings_forget(&drain->endings, process.serial);
            drain->hooks.process_ended(drain->hooks.context, process.serial);
            continue;
        }
        process.is_gone = is_gone(drain, &process.first_thread);
        drain->processes.items[kept++] = process;
    }
    drain->processes.count = kept;
}

/* One that waits for the recorder is not waiting on the program's account. */
static bool find_waiter(void *context, size_t index, struct lookout_thread *thread)
{
    struct drain *drain = context;
    struct reader *reader = &drain->readers[index];
    *thread = (struct lookout_thread){reader->stream, &reader->thread, &reader->waiter};
    return reader->stream && !reader->is_gone && !reader->is_stalled &&
           !ingest_has_failed(drain->ingest) && !drain->shared->session->slots[index].is_waiting;
}

static bool catch_up_with(void *context, size_t index)
{
    struct drain *drain = context;
    struct reader *reader = &drain->readers[index];
    reader->is_stalled = !reader_read(reader, &drain->shared->session->slots[index], drain->shared,
                                      drain->ingest, true);
    drain->has_stalls |= reader->is_stalled;
    return !reader->is_stalled && !ingest_has_failed(drain->ingest);
}

/* After a thorough pass. */
static void watch_threads(struct drain *drain, bool is_last)
{
    drain->round.is_last = is_last;
    drain->round.looks = 0;
    for (uint32_t i = 0; i < drain->slots_used && !ingest_has_failed(drain->ingest); i++) {
        struct reader *reader = &drain->readers[i];
        if (!reader->stream || reader->is_gone || reader->is_stalled)
            continue;
        endings_locate(&drain->endings, reader->life, &reader->thread);
        silence_watch(&reader->silence, &drain->round, reader->stream, &reader->thread);
    }
}

struct drain_pass drain_pass(struct drain *drain, enum drain_depth depth)
{
    const struct session *session = drain->shared->session;
    if (depth == DRAIN_AND_REAP)
        endings_begin_round(&drain->endings);
    uint32_t slots_used = session->slots_used;
    struct drain_pass pass = {0};
    if (session->magic != SESSION_MAGIC || session->end_magic != SESSION_MAGIC ||
        session->is_closed != drain->shared->is_closed || slots_used > SESSION_THREADS ||
        slots_used < drain->slots_used)
        ingest_damage(drain->ingest);
    if (ingest_has_failed(drain->ingest)) {
        endings_end_round(&drain->endings);
        return pass;
    }
    drain->slots_used = slots_used;
    if (depth == DRAIN_AND_REAP)
        census_expire(&drain->census);
    bool looks_for_waits = lookout_is_due(&drain->lookout, slots_used);
    if (drain->has_stalls || looks_for_waits)
        depth = MAX(depth, DRAIN_ALL);
    if (depth != DRAIN_FULL_CHUNKS)
        drain->round.tick = writer_tick(drain->round.writer);
    /* A thread that must wait rings the doorbell, which makes the pass thorough. */
    if (!drain->has_stalls && (drain->was_busy || depth != DRAIN_FULL_CHUNKS))
        pass.chunks = crowd_read(&drain->crowd, slots_used, depth != DRAIN_FULL_CHUNKS);
    for (uint32_t i = 0; i < slots_used && !ingest_has_failed(drain->ingest); i++)
        drain_slot(drain, i, depth, &pass);
    pass.has_stalls |= ingest_end_pass(drain->ingest, depth != DRAIN_FULL_CHUNKS);
    drain->has_stalls = pass.has_stalls;
    drain->was_busy = pass.chunks > 1;
    if (looks_for_waits)
        lookout_round(&drain->lookout, slots_used);
    pass.has_stalls = drain->has_stalls;
    pass.may_wait = lookout_expects_waits(&drain->lookout);
    if (depth == DRAIN_AND_REAP) {
        watch_threads(drain, false);
        reap_processes(drain);
        endings_end_round(&drain->endings);
    }
    ingest_losses(drain->ingest, session->losses);
    return pass;
}

void drain_catch_up(struct drain *drain)
{
    for (int i = 0; i < CATCH_UP_PASSES && drain_pass(drain, DRAIN_ALL).has_stalls; i++)
        continue;
}

void drain_counts(struct drain *drain, uint64_t tick, uint64_t rare_calls)
{
    enum { SILENT_WORDS = 256 };
    id_list rare = {0};
    for (uint32_t i = 0; i < drain->slots_used && !ingest_has_failed(drain->ingest); i++) {
        struct reader *reader = &drain->readers[i];
        if (!reader->stream)
            continue;
        uint64_t words = (uint64_t)reader->consumed * CHUNK_WORDS + reader->position;
        bool is_silent = words - reader->counted_at < SILENT_WORDS;
        reader->counted_at = words;
        rare.count = 0;
        enum counters_status status =
            counters_take(&reader->counters, reader->stream, is_silent ? &rare : NULL, rare_calls);
        if (status == COUNTERS_DAMAGED)
            ingest_damage(drain->ingest);
        else if (status == COUNTERS_TAKEN)
            stream_write_counts(reader->stream, tick);
        uint64_t ids =
            reader->thread.owner & SLOT_UNSEEN ? reader->thread.found : reader->thread.owner;
        if (rare.count && ids && drain->hooks.has_rare_calls)
            drain->hooks.has_rare_calls(drain->hooks.context, (uint32_t)ids, &rare);
    }
    free(rare.items);
}

void drain_write_open_calls(void *context)
{
    struct drain *drain = context;
    watch_threads(drain, true);
    ingest_write_open_calls(drain->ingest);
}

void drain_close(struct drain *drain)
{
    drain_pass(drain, DRAIN_AND_REAP);
    while (drain_pass(drain, DRAIN_ALL).has_stalls)
        continue;
    watch_threads(drain, true);
    ingest_stop(drain->ingest);
    for (uint32_t i = 0; i < drain->slots_used; i++) {
        struct reader *reader = &drain->readers[i];
        while (reader->stream && !add_counters(drain, reader))
            continue;
        if (reader->stream)
            close_reader(drain, reader);
    }
    endings_close(&drain->endings);
    ingest_close(drain->ingest);
    crowd_free(&drain->crowd);
    map_free(&drain->known_processes);
    census_free(&drain->census);
    free(drain->processes.items);
    free(drain);
}
