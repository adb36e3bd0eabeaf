/* The sink that is a recorder, as the traced process sees it. */
#include "recorder_sink.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "lookup.h"
#include "loss.h"
#include "os.h"
#include "pool.h"
#include "snapshot.h"

static uint32_t join(struct recording *recording, bool *has_forgotten)
{
    struct session_recording *ours = session_of(recording);
    os_session_locate(ours);
    *has_forgotten = false;
    return ++ours->session->processes;
}

static void release(struct recording *recording)
{
    struct session_recording *ours = session_of(recording);
    if (ours->pool)
        os_blank(ours->pool, (size_t)ours->pool_chunks * CHUNK_BYTES);
    os_blank(ours->session, sizeof *ours->session);
}

static void thread_exits(struct thread *thread)
{
    pool_slot(thread)->is_exiting = 1;
}

static void await_pokes(struct recording *recording)
{
    const struct session *session = session_of(recording)->session;
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned tries = 0; session->is_poking && !session_is_closed(recording); tries++)
        os_pause(tries);
}

/* The first filter with this sign after `previous`, which may be NULL, that matches the function if
 * one is given. */
static char *next_filter(const struct recording *recording, char sign,
                         const struct catalog_entry *function, const char *previous)
{
    struct session *session = session_of(recording)->session;
    struct named named = function ? lookup_describe(function) : (struct named){0};
    char *filter = session->filters, *end = filter + sizeof session->filters;
    for (int list = 0; list < 2; list++, filter++) {
        for (size_t length; filter < end && (length = strnlen(filter, (size_t)(end - filter))) &&
                            filter + length < end;
             filter += length + 1)
            if ((uintptr_t)filter > (uintptr_t)previous &&
                ((uint8_t)*filter & ~FILTER_MATCHED) == sign &&
                (!function || name_selects(filter + 1, &named)))
                return filter;
    }
    return NULL;
}

static bool has_filter(const struct recording *recording, char sign,
                       const struct catalog_entry *function)
{
    return next_filter(recording, sign, function, NULL) != NULL;
}

static bool excludes(const struct recording *recording, const struct catalog_entry *function)
{
    return has_filter(recording, '-', function) ||
           (has_filter(recording, '+', NULL) && !has_filter(recording, '+', function));
}

static bool keeps(const struct recording *recording, const struct catalog_entry *function)
{
    return has_filter(recording, '=', function);
}

static bool keeps_values(const struct recording *recording, const struct catalog_entry *function)
{
    char *first = next_filter(recording, FILTER_VALUES, function, NULL);
    for (char *at = first; function && at; at = next_filter(recording, FILTER_VALUES, function, at))
        *at = (char)(FILTER_VALUES | FILTER_MATCHED);
    return first != NULL;
}

static bool follows(const struct recording *recording, const struct catalog_entry *function)
{
    return has_filter(recording, FILTER_LIBCALLS, function) &&
           !(function && has_filter(recording, '-', function));
}

static const struct sink sink = {
    .join = join,
    .open_stream = pool_open_stream,
    .take_chunk = pool_take_chunk,
    .publish_chunk = pool_publish_chunk,
    .is_closed = session_is_closed,
    .release = release,
    .excludes = excludes,
    .keeps = keeps,
    .keeps_values = keeps_values,
    .follows = follows,
    .take_counters = pool_take_counters,
    .take_tape = pool_take_tape,
    .thread_exits = thread_exits,
    .await_pokes = await_pokes,
    .write_snapshot = snapshot_write,
};

bool recorder_sink_accepts(struct session *session, uint64_t nonce)
{
    if (session->magic != SESSION_MAGIC || session->nonce != nonce)
        return false;
    bool is_foreign = session->clock != EVENT_CLOCK_MONOTONIC &&
                      memcmp(session->arch, ARCH_NAME, sizeof ARCH_NAME) != 0;
    bool is_older = session->protocol < SESSION_PROTOCOL;
    session->losses |= (is_foreign ? LOSS_FOREIGN_CLOCK : 0) | (is_older ? LOSS_NEWER_ABI : 0);
    return !is_foreign && !is_older;
}

static void describe(struct recording *recording, struct session *session)
{
    *recording = (struct recording){
        .sink = &sink,
        .clock = session->clock <= EVENT_CLOCK_SAMPLED ? session->clock : EVENT_CLOCK_CYCLES,
        .policy = session->counts_only ? POLICY_COUNT : POLICY_TIME,
        .starts_paused = session->starts_paused,
        .has_filters = *session->filters,
        .wants_code = session->wants_code,
        .uses_tapes = ARCH_HAS_TAPE && session->reads_tapes,
        .sampled_clock = &session->sampled_clock,
        .toggles = &session->toggles,
    };
    if (recording->policy == POLICY_TIME && recording->clock != EVENT_CLOCK_SAMPLED)
        recording->budget = session->budget;
    if (recording->starts_paused || recording->budget) {
        struct wake_table *table = (struct wake_table *)session - 1;
        *table = (struct wake_table){
            .threads = (uintptr_t)&this_process->threads,
            .next_thread = offsetof(struct thread, next),
            .thread_words = {offsetof(struct thread, fast_gap),
                             offsetof(struct thread, tape_clock)},
            .nonce = session->nonce,
        };
        recording->wake_table = table;
        recording->was_poked = &table->was_poked;
    }
}

struct recording *recorder_sink_open(struct session_recording *ours)
{
    describe(&ours->recording, ours->session);
    loss_report_to(&ours->session->losses);
    return recording_complete(&ours->recording);
}

struct recording *recording_join_recorder(void)
{
    /* The id, and a nonce, since a process may outlive its recorder and the id be reused. */
    const char *setting = os_setting(SESSION_VARIABLE);
    struct session_recording *ours = setting ? os_session_attach(setting) : NULL;
    if (!ours)
        return NULL;
    struct session *session = ours->session;
    if (!recorder_sink_accepts(session, strtoull(setting + strcspn(setting, " "), NULL, 16))) {
        os_session_abandon(ours);
        return NULL;
    }
    ours->pool_chunks =
        session->pool_chunks < SESSION_CHUNKS ? session->pool_chunks : SESSION_CHUNKS;
    ours->pool = os_session_attach_pool(ours);
    return recorder_sink_open(ours);
}
