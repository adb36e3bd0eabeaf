#include "budget.h"

#include <string.h>

#include "arguments.h"
#include "catalog.h"
#include "control.h"
#include "demoted.h"
#include "log.h"

enum {
    MILLION = 1000000,
    /* Times are in gaps, of about 50 microseconds. */
    GRACE_GAPS = 20, /* what a process may spend beyond its budget, so that a short one is whole */
    SAVINGS_GAPS = 40, /* what a thread may save up for a burst */
    REVIEW_EVERY_GAPS = 512,
    /* An account is charged when the chunk has at least this many words to judge by. */
    WORDS_TO_JUDGE = 6144,
    /* A function is demoted only once it has been seen this often since the last review. */
    SUSPICIOUS_CALLS = 16,
    /* It is promoted when timing it would take less than this part of the budget. Those of one
     * review may take that part together. */
    RARE_PART = 64,
    PROMOTED_PART = 4,
    MOST_DOUBLINGS = 6,
    /* After a chunk with little to demote, as when a kept function fills it, these are not judged.
     */
    RESTING_CHUNKS = 15,
};

struct history {
    uint64_t calls;                  /* in the live threads' counters, at the last review */
    uint32_t in_chunk;               /* scratch: its events in the chunk that is being judged */
    uint32_t review;                 /* the one since which it has had `suspicion` */
    uint16_t suspicion;              /* events in chunks that were over budget */
    uint8_t demotions, rare_reviews; /* it must be rare for longer each time that it comes back */
    bool was_looked_up, is_kept, is_guest;
};

/* Only ever advice, so a fork may cut a change short. Changed under the process lock. */
static struct ledger {
    const struct recording *recording;
    size_t size;
    uint32_t id_limit, review;
    uint32_t resting_chunks;
    uint64_t reviewed_tick;
    int64_t reserve; /* the grace, and what threads have left or owed at their ends */
    struct history by_id[];
} * ledger;

static volatile uint64_t next_review_tick;

/* False if there is no memory. */
static bool open_ledger(const struct recording *recording)
{
    struct ledger *old = ledger;
    bool is_same = old && old->recording == recording;
    if (is_same && old->id_limit >= function_id_limit())
        return true;
    uint32_t id_limit = 2 * function_id_limit();
    size_t size = sizeof *old + id_limit * sizeof(struct history);
    struct ledger *fresh = os_allocate(size);
    if (!fresh)
        return false;
    if (is_same)
        memcpy(fresh, old, old->size);
    else
        *fresh = (struct ledger){recording, .reserve = (int64_t)(GRACE_GAPS * recording->gap)};
    fresh->size = size;
    fresh->id_limit = id_limit;
    PUBLISH(ledger, fresh);
    if (old)
        os_free(old, old->size);
    return true;
}

/* NULL unless the word is a call event of a function that may be demoted. */
static struct history *candidate(uint64_t word, uint32_t *id)
{
    bool is_yield = low_bits(word, 8) == note_word(NOTE_GUEST_YIELD, 0);
    *id = (uint32_t)low_bits(word >> (is_yield ? 9 : EVENT_FUNCTION_SHIFT), EVENT_FUNCTION_BITS);
    if (!(word & 3 || is_yield) || *id >= ledger->id_limit ||
        plan_limit(plan_in_force, *id) != POLICY_TIME)
        return NULL;
    struct history *history = &ledger->by_id[*id];
    if (!history->was_looked_up) {
        const struct recording *recording = ledger->recording;
        struct catalog_entry entry;
        if (!catalog_find(*id, &entry))
            return NULL;
        history->is_kept =
            recording->sink->keeps(recording, &entry) || arguments_are_kept(recording, *id);
        history->is_guest = entry.is_guest;
        history->was_looked_up = true;
    }
    return history->is_kept ? NULL : history;
}

static size_t next_word(const uint64_t *words, size_t at)
{
    bool is_blob = low_bits(words[at], 8) == note_word(NOTE_BLOB, 0);
    return at + 1 + (is_blob ? ((words[at] >> 16) + 7) / 8 : 0);
}

static void commit(struct thread *thread, struct plan *draft)
{
    if (!plan_is_news(draft))
        return;
    control_commit(thread, draft); /* which pauses the log to announce it, and then patches */
    log_resume(thread);
}

static int rank_of(uint32_t events)
{
    return 31 - __builtin_clz(events);
}

/* Demotes the functions with the most events in the chunk, until `excess` of its words in a million
 * are gone, or most of those that can be: the chunk may show only a burst. */
static void demote(struct thread *thread, const uint64_t *words, size_t count, uint64_t excess)
{
    if (ledger->resting_chunks) {
        ledger->resting_chunks--;
        return;
    }
    uint64_t by_rank[32] = {0}, events = 0;
    uint32_t id;
    for (size_t at = 0; at < count; at = next_word(words, at)) {
        struct history *history = candidate(words[at], &id);
        if (!history)
            continue;
        if (history->in_chunk)
            by_rank[rank_of(history->in_chunk)] -= history->in_chunk;
        history->in_chunk++;
        by_rank[rank_of(history->in_chunk)] += history->in_chunk;
        events++;
    }
    /* What cannot be demoted, as the calls of a kept function, is no reason to demote the rest. */
    uint64_t allowed = count - count * excess / MILLION;
    allowed = allowed > events / 8 ? allowed : events / 8;
    if (events <= allowed && events < count / 8)
        ledger->resting_chunks = RESTING_CHUNKS;
    int rank = 32;
    for (uint64_t left = events; left > allowed && rank; left -= by_rank[rank])
        rank--;

    struct plan *draft = plan_draft();
    for (size_t at = 0; at < count; at = next_word(words, at)) {
        struct history *history = candidate(words[at], &id);
        if (!history || !history->in_chunk)
            continue;
        uint32_t suspicion =
            history->in_chunk + (history->review == ledger->review ? history->suspicion : 0);
        history->suspicion =
            (uint16_t)(suspicion < SUSPICIOUS_CALLS ? suspicion : SUSPICIOUS_CALLS);
        history->review = ledger->review;
        if (rank_of(history->in_chunk) >= rank && suspicion >= SUSPICIOUS_CALLS &&
            (!draft->limits || draft->limits->demoted_count < DEMOTED_LIMIT) &&
            plan_set_limit(draft, id, POLICY_COUNT)) {
            draft->limits_guests |= history->is_guest;
            history->demotions += history->demotions < MOST_DOUBLINGS;
            history->rare_reviews = 0;
        }
        history->in_chunk = 0;
    }
    commit(thread, draft);
}

/* What the thread's events have cost since it was last charged, and how long it has run. */
struct bill {
    uint64_t cost, ticks;
};

static struct bill make_bill(struct thread *thread, const uint64_t *words, size_t count)
{
    struct account *account = &thread->stream.account, last = *account;
    *account = (struct account){
        .hook_cost = last.hook_cost,
        .tick = recording_real_clock(thread->recording),
        .ns = os_monotonic_ns(),
        .cpu_ns = os_thread_cpu_ns(),
        .chunk = thread->chunks,
        .position = (uint32_t)count,
        .credit = last.credit,
    };
    uint64_t chunk_words = (uint64_t)(thread->stream.chunk_end - words);
    uint64_t events = (account->chunk - last.chunk) * chunk_words + count - last.position;
    uint64_t ticks_per_ms =
        (account->tick - last.tick) * 1000 / ((account->ns - last.ns) / 1000 + 1);
    /* Among the program's own work a hook costs more than in a rehearsal. */
    return (struct bill){events * last.hook_cost * 3 / 2 / 256 + last.overhead,
                         (account->cpu_ns - last.cpu_ns) / 1000 * ticks_per_ms / 1000};
}

static uint64_t share_of(const struct recording *recording, uint64_t ticks)
{
    return ticks / 1000 * recording->budget / (MILLION / 1000);
}

/* True if the thread, or the threads that have ended, have spent more than they had. */
static bool is_in_debt(struct stream *stream)
{
    int64_t *credit = &stream->account.credit;
    int64_t moved = stream->has_ended || ledger->reserve + *credit >= 0 ? *credit : 0;
    ledger->reserve += moved;
    *credit -= moved;
    return *credit < 0 || ledger->reserve < 0;
}

static void charge(struct thread *thread, const uint64_t *words, size_t count)
{
    const struct recording *recording = thread->recording;
    struct account *account = &thread->stream.account;
    struct bill bill = make_bill(thread, words, count);
    int64_t savings = (int64_t)(SAVINGS_GAPS * recording->gap);
    account->credit += (int64_t)share_of(recording, bill.ticks) - (int64_t)bill.cost;
    account->credit = account->credit < savings ? account->credit : savings;
    /* A debt is paid off by aiming at half the budget, of the time that would be left. */
    uint64_t own =
        bill.ticks > bill.cost + bill.ticks / 8 ? bill.ticks - bill.cost : bill.ticks / 8;
    uint64_t aim = share_of(recording, own) / 2;
    if (!thread->stream.has_ended && (account->credit >= 0 || bill.cost <= aim))
        return;
    process_lock();
    if (plan_in_force->recording == recording && open_ledger(recording) &&
        is_in_debt(&thread->stream) && bill.cost > aim)
        demote(thread, words, count, MILLION - aim * MILLION / bill.cost);
    process_unlock();
}

static uint64_t counted_calls(const struct recording *recording, uint32_t id)
{
    uint64_t calls = 0;
    for (const struct thread *thread = this_process->threads; thread; thread = thread->next) {
        const volatile uint64_t *page = thread->stream.tally.pages[id >> COUNTER_PAGE_SHIFT];
        if (page && thread->recording == recording && !thread->stream.has_ended)
            calls += page[id % COUNTER_PAGE_SIZE];
    }
    return calls;
}

/* One that is not being called stays as it is: timing it would show nothing. */
static void promote(struct thread *thread, uint64_t now)
{
    const struct recording *recording = thread->recording;
    uint64_t allowance = share_of(recording, now - ledger->reviewed_tick), spent = 0;
    size_t count;
    const uint32_t *entries = demoted_entries(plan_in_force, &count);
    struct plan *draft = plan_draft();
    for (size_t i = 0; i < count; i++) {
        uint32_t id = entries[i] & ~DEMOTED_CALLS_NOTHING;
        struct history *history = &ledger->by_id[id];
        uint64_t before = history->calls;
        history->calls = counted_calls(recording, id);
        if (history->calls <= before || !ledger->reviewed_tick)
            continue;
        uint64_t cost = (history->calls - before) * 3 * thread->stream.account.hook_cost / 256;
        if (cost > allowance / RARE_PART)
            history->rare_reviews = 0;
        else if (history->rare_reviews < 1 << history->demotions)
            history->rare_reviews++;
        if (history->rare_reviews == 1 << history->demotions &&
            (spent += cost) <= allowance / PROMOTED_PART)
            plan_set_limit(draft, id, POLICY_TIME);
    }
    ledger->reviewed_tick = now;
    ledger->review++;
    commit(thread, draft);
}

void budget_review(struct thread *thread)
{
    const struct recording *recording = thread->recording;
    const struct account *account = &thread->stream.account;
    size_t count;
    const uint64_t *words = log_written(thread, &count);
    if (!thread->stream.chunk_end)
        return;
    if (!account->tick)
        make_bill(thread, words, count);
    else if (thread->stream.has_ended ||
             (count >= WORDS_TO_JUDGE &&
              (account->chunk != thread->chunks || account->position < WORDS_TO_JUDGE)))
        charge(thread, words, count);

    uint64_t now = recording_real_clock(recording);
    if (!plan_in_force->revision || (int64_t)(now - next_review_tick) < 0)
        return;
    process_lock();
    if (plan_in_force->recording == recording && (int64_t)(now - next_review_tick) >= 0 &&
        open_ledger(recording)) {
        next_review_tick = now + REVIEW_EVERY_GAPS * recording->gap;
        promote(thread, now);
    }
    process_unlock();
}
