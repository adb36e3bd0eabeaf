#include "record/triggers.h"

#include "base/text.h"
#include "record/advice.h"
#include "record/clocks.h"
#include "record/host.h"

enum {
    AFTER_NS = 200 * MILLISECOND,
    HUNG_AFTER_NS = 1000 * MILLISECOND, /* beyond its limit */
    SEARCH_EVERY_NS = 250 * MILLISECOND,
};

static uint64_t limit_of(void *context, const struct trace_function *function)
{
    const struct record_options *options = ((struct triggers *)context)->snapshots->options;
    uint64_t limit_ns = SLOW_CALLS_NO_LIMIT;
    for (size_t i = 0; i < options->trigger_count; i++)
        if (advice_name_fits(options->triggers[i].name, function))
            limit_ns = MIN(limit_ns, options->triggers[i].limit_ns);
    return limit_ns;
}

static void schedule(struct triggers *triggers, struct firing *firing)
{
    firing->due_ns = clocks_ns(CLOCK_BOOTTIME) + AFTER_NS;
    triggers->pending += !firing->is_pending;
    firing->is_pending = true;
    writer_hold_ring(triggers->snapshots->writer, true);
}

static void fire(struct triggers *triggers, uint64_t *count, struct firing firing)
{
    if (*count == triggers->snapshots->options->most_snapshots) {
        triggers->missed += !firing.call.is_open;
        return;
    }
    ++*count;
    struct firing *added = ARRAY_ADD(triggers->firings);
    *added = firing;
    schedule(triggers, added);
}

/* A call that had its snapshot while it hung has it written again when it ends. */
static void take_slow_call(void *context, const struct long_call *call)
{
    struct triggers *triggers = context;
    pthread_mutex_lock(&triggers->lock);
    struct firing *earlier = NULL;
    for (size_t i = 0; i < triggers->firings.count; i++)
        if (triggers->firings.items[i].call.id == call->id)
            earlier = &triggers->firings.items[i];
    if (!earlier) {
        fire(triggers, &triggers->slow_calls, (struct firing){.call = *call});
    } else if (call->has_returned) {
        earlier->call = *call;
        schedule(triggers, earlier);
    }
    pthread_mutex_unlock(&triggers->lock);
}

void triggers_start(struct triggers *triggers, struct snapshots *snapshots, struct ingest *ingest)
{
    *triggers = (struct triggers){.snapshots = snapshots, .ingest = ingest};
    pthread_mutex_init(&triggers->lock, NULL);
    if (snapshots->options->trigger_count)
        ingest_watch(ingest, (struct slow_calls){.limit_ns = limit_of,
                                                 .found = take_slow_call,
                                                 .context = triggers});
}

void triggers_note_crash(struct triggers *triggers, uint32_t pid, int signal)
{
    if (triggers->snapshots->options->most_snapshots)
        fire(triggers, &triggers->crashes, (struct firing){.pid = pid, .signal = signal});
}

/* The caller frees it. */
static char *describe(const struct triggers *triggers, const struct firing *firing)
{
    struct bytes text = {0};
    if (firing->signal) {
        bytes_print(&text, "process %u was killed by ", firing->pid);
        host_describe_signal(&text, firing->signal);
    } else {
        const struct long_call *call = &firing->call;
        const struct function_table *table = writer_functions(triggers->snapshots->writer);
        bytes_print(&text, "a call of %.900s on thread %u %s %s, over its limit of %s",
                    table->functions.items[call->function].name, call->tid,
                    call->has_returned ? "took" : "had not returned after",
                    text_duration((double)call->ns).text,
                    text_duration((double)call->limit_ns).text);
    }
    return (char *)text.items;
}

/* Writing takes in more events, which may add firings, and so move them. */
static void write_firing(struct triggers *triggers, size_t index)
{
    struct firing *firing = &triggers->firings.items[index];
    firing->is_pending = false;
    triggers->pending--;
    if (!firing->number)
        firing->number = ++triggers->snapshots->numbered;
    char *reason = describe(triggers, firing);
    snapshots_write_numbered(triggers->snapshots, firing->number, reason);
    free(reason);
}

void triggers_poll(struct triggers *triggers, uint64_t now)
{
    const struct snapshots *snapshots = triggers->snapshots;
    if (snapshots->options->trigger_count && now - triggers->searched_ns >= SEARCH_EVERY_NS) {
        triggers->searched_ns = now;
        ingest_find_hung_calls(triggers->ingest, HUNG_AFTER_NS);
    }
    if (!triggers->pending)
        return;
    uint64_t size = snapshots->options->ring_bytes;
    bool is_full = writer_totals(snapshots->writer).ring_bytes > size + size / 2;
    for (size_t i = 0; i < triggers->firings.count; i++) {
        const struct firing *firing = &triggers->firings.items[i];
        if (firing->is_pending && (is_full || now >= firing->due_ns))
            write_firing(triggers, i);
    }
    writer_hold_ring(snapshots->writer, triggers->pending);
}

void triggers_finish(struct triggers *triggers, uint32_t command_pid)
{
    const struct record_options *options = triggers->snapshots->options;
    for (size_t i = 0; i < triggers->firings.count; i++) {
        const struct firing *firing = &triggers->firings.items[i];
        if (firing->is_pending && !(firing->signal && firing->pid == command_pid))
            write_firing(triggers, i);
    }
    writer_hold_ring(triggers->snapshots->writer, false);
    if (triggers->missed)
        advice_say(options, "%s more %s no snapshot, since --max-snapshots is %s.",
                   text_count(triggers->missed).text,
                   triggers->missed == 1 ? "slow call or crash got" : "slow calls or crashes got",
                   text_count(options->most_snapshots).text);
    free(triggers->firings.items);
    pthread_mutex_destroy(&triggers->lock);
}
