/* The recorder's life: start the command, drain until it and its descendants end, finish the file.
 */
#include "record/record.h"

#include <errno.h>

#include "record/advice.h"
#include "record/arguments.h"
#include "record/attachment.h"
#include "record/child.h"
#include "record/clocks.h"
#include "record/deaths.h"
#include "record/drain.h"
#include "record/emulator.h"
#include "record/host.h"
#include "record/pace.h"
#include "record/peer.h"
#include "record/snapshots.h"
#include "record/target.h"
#include "record/ticker.h"
#include "record/toggle.h"
#include "record/triggers.h"
#include "record/wake.h"
#include "record/watch.h"
#include "sample/sampler.h"

enum {
    OWN_FAILURE = 125,
    REAP_EVERY_NS = 20 * MILLISECOND,
    FLUSH_EVERY_NS = 500 * MILLISECOND, /* the most that killing the recorder loses */
    COUNT_EVERY_NS = 100 * MILLISECOND, /* under a budget; and otherwise with each flush */
    LINGER_NS = 1000 * MILLISECOND,     /* for descendants, before we mention or leave them */
};

struct recorder {
    const struct record_options *options;
    enum event_clock clock;
    struct shared shared;
    struct target target;
    struct child child;
    struct attachment *attachment; /* if there is no command */
    struct writer *writer;
    struct drain *drain;
    struct ticker ticker;
    struct toggle toggle;
    struct sampler *sampler; /* with --sample */
    struct snapshots snapshots;
    struct watch watch;
    struct triggers triggers;
    struct deaths deaths;
    struct clock_pair start;
    struct pace pace;

    /* In nanoseconds. */
    uint64_t now, last_reap, last_flush, last_count, child_ended;
    bool was_asked_to_end, has_mentioned_descendants;
};

static void take_blob(void *context, const struct ingest_event *event, enum blob type,
                      const uint8_t *bytes, size_t size)
{
    struct recorder *recorder = context;
    if (type == BLOB_POKES)
        toggle_take_blob(&recorder->toggle, event, bytes, size);
    else if ((type == BLOB_CODE || type == BLOB_LANDING || type == BLOB_REGION) &&
             recorder->sampler)
        sampler_take_blob(recorder->sampler, event, type, bytes, size);
    else if ((type == BLOB_THREAD || type == BLOB_STACK || type == BLOB_CPU_TIME) &&
             recorder->attachment)
        attachment_take_blob(recorder->attachment, event, type, bytes, size);
    else if (type == BLOB_SNAPSHOT || type == BLOB_SNAPSHOT_PIECE)
        snapshots_take_blob(&recorder->snapshots, event, type, bytes, size);
}

static void process_ended(void *context, uint32_t process)
{
    struct recorder *recorder = context;
    toggle_forget_process(&recorder->toggle, process);
    if (recorder->attachment)
        attachment_forget_process(recorder->attachment, process);
}

/* A process that cannot be woken only keeps its demotions. */
static void has_rare_calls(void *context, uint32_t tid, const id_list *ids)
{
    wake_for_review(&((struct recorder *)context)->shared, tid, ids);
}

static void take_counts(struct recorder *recorder)
{
    /* About what the runtime takes for rare: a 64th of the budget, at 50 ns a call. */
    double rare_calls =
        recorder->options->budget * (double)(recorder->now - recorder->last_count) / 64 / 50;
    recorder->last_count = recorder->now;
    drain_counts(recorder->drain, clocks_read(recorder->clock).tick, (uint64_t)rare_calls);
}

static void thread_ended(void *context, uint32_t process, uint32_t pid, struct stream_top top)
{
    deaths_note_thread(&((struct recorder *)context)->deaths, process, pid, top);
}

static void crashed(void *context, uint32_t pid, int signal)
{
    triggers_note_crash(&((struct recorder *)context)->triggers, pid, signal);
}

static void stamp(struct recorder *recorder)
{
    struct clock_pair now = clocks_read(recorder->clock);
    writer_set_clocks(recorder->writer, now.tick, now.ns);
}

static void begin(struct recorder *recorder)
{
    const struct record_options *options = recorder->options;
    static const enum trace_clock clocks[] = {
        [EVENT_CLOCK_CYCLES] = TRACE_CLOCK_CYCLES,
        [EVENT_CLOCK_MONOTONIC] = TRACE_CLOCK_MONOTONIC,
        [EVENT_CLOCK_SAMPLED] = TRACE_CLOCK_SAMPLED,
    };
    struct writer_start start = {
        .command = options->command,
        .host = host_name(),
        .rank = options->rank,
        .platform = host_platform(),
        .unix_ns = clocks_ns(CLOCK_REALTIME) - (clocks_ns(CLOCK_BOOTTIME) - recorder->start.ns),
        .tick = recorder->start.tick,
        .ns = recorder->start.ns,
        .clock = clocks[recorder->clock],
        .counts_only = options->counts_only,
        .regions_only = options->paused,
        .ring_bytes = options->ring_bytes,
        .budget = options->budget,
    };
    target_begin(&recorder->target);
    recorder->writer = writer_open(recorder->target.file, &start);
    if (recorder->sampler)
        sampler_begin(recorder->sampler, recorder->writer);
    struct drain_hooks hooks = {recorder,     take_blob,      process_ended,
                                thread_ended, has_rare_calls, crashed};
    recorder->drain = drain_open(&recorder->shared, recorder->writer, start.tick, &hooks);
    recorder->child.session = recorder->shared.session;
    if (recorder->attachment)
        attachment_begin(recorder->attachment,
                         &(struct attachment_parts){recorder->writer, recorder->drain,
                                                    recorder->sampler, recorder->clock});
    recorder->last_reap = recorder->last_flush = recorder->last_count = start.ns;
    bool is_sampled = recorder->clock == EVENT_CLOCK_SAMPLED;
    pace_start(&recorder->pace, &recorder->shared, is_sampled ? &recorder->ticker : NULL, start.ns);
    if (is_sampled) {
        writer_set_pulse(recorder->writer, ticker_pulse, &recorder->ticker);
    } else if (recorder->clock == EVENT_CLOCK_MONOTONIC && !options->counts_only) {
        const char *note =
            emulator_target(options)
                ? "The program is emulated: its counts are exact, and its times are the emulator's."
                : "The cycle counter is not invariant here, or was turned down: times come "
                  "from the monotonic clock, which makes tracing slower.";
        writer_note(recorder->writer, note);
        options->notify(note);
    }
}

static struct writer_end ending(struct recorder *recorder)
{
    stamp(recorder);
    struct writer_end end = {
        .has_exit_status = recorder->child.has_exited,
        .exit_status = recorder->child.exit_status,
        .resolution_ticks = clocks_resolution(recorder->clock),
    };
    if (recorder->clock == EVENT_CLOCK_SAMPLED) {
        end.resolution_ticks = recorder->ticker.period;
        end.error_ticks = ticker_usual_error(&recorder->ticker);
        end.worst_error_ticks = MAX(end.error_ticks, recorder->ticker.worst);
    }
    return end;
}

static struct writer_end prepare_snapshot(void *context)
{
    struct recorder *recorder = context;
    if (!recorder->drain)
        return ending(recorder);
    stamp(recorder);
    drain_catch_up(recorder->drain);
    take_counts(recorder);
    /* A watcher's slice has no last blocks to show the stacks of idle threads. */
    ingest_flush(drain_ingest(recorder->drain), recorder->options->watcher != NULL);
    if (recorder->sampler)
        sampler_flush(recorder->sampler);
    struct writer_end end = ending(recorder);
    end.add_last_blocks = drain_write_open_calls;
    end.context = recorder->drain;
    return end;
}

static void answer_signals(struct recorder *recorder, struct requests requests)
{
    const struct record_options *options = recorder->options;
    if (requests.snapshots)
        snapshots_write_next(&recorder->snapshots);
    int failure = 0;
    for (unsigned i = 0; i < requests.toggles; i++)
        failure = toggle_flip(&recorder->toggle, &recorder->shared);
    int old_failure = toggle_wake_old(&recorder->toggle, &recorder->shared, recorder->drain);
    failure = failure ? failure : old_failure;
    if (recorder->toggle.has_refused)
        writer_problem(recorder->writer, "A paused process was not woken: " PEER_REFUSAL);
    /* Only now, so that whoever reads it can rely on it. */
    if (requests.toggles)
        advice_say(options, "recording is %s.", recorder->toggle.count % 2 ? "on" : "paused");
    if (failure) {
        char *problem = memory_format("A paused process could not be woken through /proc/PID/mem "
                                      "(%s). Use FTRACE_PROFILE in it instead.",
                                      strerror(failure));
        writer_problem(recorder->writer, problem);
        free(problem);
    }
}

static bool is_over(struct recorder *recorder, bool wants_end)
{
    const struct child *child = &recorder->child;
    if (recorder->attachment)
        return attachment_poll(recorder->attachment, wants_end);
    recorder->was_asked_to_end |= wants_end;
    if (!child->has_exited)
        return false;
    bool ended_earlier = recorder->child_ended != 0;
    if (!ended_earlier)
        recorder->child_ended = recorder->now;
    if (!child->has_descendants || (wants_end && ended_earlier))
        return true;
    if (recorder->now - recorder->child_ended < LINGER_NS)
        return false;
    if (!recorder->was_asked_to_end && !recorder->has_mentioned_descendants)
        advice_say(recorder->options,
                   "%s has ended, and processes that it started are still running. Recording goes "
                   "on until they end; press Ctrl-C to stop now.",
                   recorder->options->command[0]);
    recorder->has_mentioned_descendants = true;
    return recorder->was_asked_to_end;
}

static void run(struct recorder *recorder)
{
    struct ingest *ingest = drain_ingest(recorder->drain);
    for (uint32_t heard = 0;;) {
        uint32_t doorbell = recorder->shared.session->doorbell;
        recorder->now = clocks_ns(CLOCK_BOOTTIME);
        enum drain_depth depth = doorbell != heard ? DRAIN_ALL : DRAIN_FULL_CHUNKS;
        if (recorder->now - recorder->last_reap >= REAP_EVERY_NS) {
            recorder->last_reap = recorder->now;
            depth = DRAIN_AND_REAP;
        }
        heard = doorbell;
        stamp(recorder);
        struct drain_pass pass = drain_pass(recorder->drain, depth);
        recorder->ticker.is_watched = pass.threads != 0;
        writer_pulse(recorder->writer);
        if (recorder->sampler)
            sampler_poll(recorder->sampler,
                         recorder->options->paused && recorder->toggle.count % 2 == 0);
        snapshots_answer(&recorder->snapshots);
        triggers_poll(&recorder->triggers, recorder->now);
        watch_poll(&recorder->watch, recorder->now);
        if (recorder->now - recorder->last_count >=
            (recorder->options->budget ? COUNT_EVERY_NS : FLUSH_EVERY_NS))
            take_counts(recorder);
        if (recorder->now - recorder->last_flush >= FLUSH_EVERY_NS) {
            recorder->last_flush = recorder->now;
            if (!recorder->options->ring_bytes)
                ingest_flush(ingest, false);
        }
        if (ingest_has_failed(ingest) || writer_totals(recorder->writer).failure)
            shared_close(&recorder->shared);

        struct requests requests = child_poll(&recorder->child);
        answer_signals(recorder, requests);
        if (is_over(recorder, requests.wants_end))
            return;
        pace_after_pass(&recorder->pace, &pass, doorbell, recorder->now);
    }
}

static void note_late_ticks(struct recorder *recorder)
{
    enum { LATE_PERIODS = 64 };
    const struct ticker *ticker = &recorder->ticker;
    if (recorder->clock != EVENT_CLOCK_SAMPLED ||
        (recorder->pace.ticker && ticker_usual_error(ticker) < LATE_PERIODS * ticker->period))
        return;
    const char *note = "The recorder often had no spare core to move the sampled clock, so the "
                       "error bound is wider than usual. Counts and order are exact.";
    writer_note(recorder->writer, note);
    recorder->options->notify(note);
}

static bool finish(struct recorder *recorder, struct record_result *result, struct error *error)
{
    const struct record_options *options = recorder->options;
    struct writer *writer = recorder->writer;
    if (shared_is_in_use(&recorder->shared))
        writer_problem(writer, "Recording ended while traced processes were still running.");
    shared_close(&recorder->shared);
    drain_close(recorder->drain);
    recorder->drain = NULL;
    if (recorder->sampler)
        result->samples = sampler_close(recorder->sampler);
    triggers_finish(&recorder->triggers, (uint32_t)recorder->child.pid);
    snapshots_free(&recorder->snapshots);
    note_late_ticks(recorder);

    bool has_failed = false;
    for (size_t i = 0; writer_problem_at(writer, i); i++) {
        options->notify(writer_problem_at(writer, i));
        has_failed = true;
    }
    const struct function_table *table = writer_functions(writer);
    deaths_describe(&recorder->deaths, &recorder->child, options->command[0], table,
                    &result->death);
    advice_on_patterns(options, table);
    arguments_advise(options, &recorder->shared, table);
    struct writer_totals totals = writer_totals(writer);
    if (!totals.calls && !has_failed && !totals.failure && !options->sample)
        advice_on_no_calls(options, table);

    struct writer_end end = ending(recorder);
    watch_end(&recorder->watch, &end, clocks_ns(CLOCK_BOOTTIME));
    totals = writer_close(writer, &end);
    if (fclose(recorder->target.file) != 0 && !totals.failure)
        totals.failure = errno;
    result->calls = totals.calls;
    result->file_size = totals.bytes;
    result->duration_ns = clocks_ns(CLOCK_BOOTTIME) - recorder->start.ns;
    result->complete = !has_failed && !totals.failure && !totals.has_dropped;
    if (totals.failure)
        return fail(error,
                    "cannot write %s: %s. The program ran on unrecorded, and the file holds what "
                    "came before. Free some space, or name another file with -o.",
                    options->output, strerror(totals.failure));
    if (!has_failed || recorder->was_asked_to_end)
        result->exit_status = child_shell_status(&recorder->child);
    return true;
}

static struct timebase_pair read_sampler_clocks(void *context)
{
    struct clock_pair pair = clocks_read_monotonic(((struct recorder *)context)->clock);
    return (struct timebase_pair){pair.tick, pair.ns};
}

/* If the kernel refuses, the command is never run. */
static bool attach_sampler(struct recorder *recorder, struct error *error)
{
    const struct record_options *options = recorder->options;
    if (!options->sample)
        return true;
    struct sampler_options wanted = {
        .pid = recorder->child.pid,
        .runtime = options->runtime,
        .starts_paused = options->paused,
        .read_clocks = read_sampler_clocks,
        .context = recorder,
        .notify = options->notify,
    };
    recorder->sampler = sampler_open(&wanted, error);
    if (!recorder->sampler && !recorder->attachment)
        child_abandon(&recorder->child);
    return recorder->sampler != NULL;
}

static bool find_subjects(struct recorder *recorder, struct error *error)
{
    const struct record_options *options = recorder->options;
    if (!subjects_are_running(&options->subjects))
        return child_prepare(&recorder->child, options, recorder->shared.setting, error);
    child_listen(options);
    if ((recorder->attachment = attachment_open(options, &recorder->shared, error)))
        recorder->options = attachment_options(recorder->attachment);
    return recorder->attachment != NULL;
}

static bool start(struct recorder *recorder, struct record_result *result, struct error *error)
{
    const struct record_options *options = recorder->options;
    if (!shared_create(&recorder->shared, options, recorder->clock, error) ||
        !(options->watcher ? watch_open_target : target_open)(&recorder->target, options->output,
                                                              error))
        return false;
    if (find_subjects(recorder, error) && attach_sampler(recorder, error)) {
        recorder->start = clocks_read(recorder->clock);
        ticker_start(&recorder->ticker, &recorder->shared.session->sampled_clock);
        if (recorder->attachment || child_release(&recorder->child, options, error))
            return true;
        result->exit_status = recorder->child.exit_status;
        if (recorder->sampler)
            sampler_close(recorder->sampler);
    }
    target_abandon(&recorder->target);
    return false;
}

bool record_run(const struct record_options *options, struct record_result *result,
                struct error *error)
{
    struct recorder recorder = {.options = options, .clock = clocks_choose()};
    if (emulator_target(options))
        recorder.clock = EVENT_CLOCK_MONOTONIC;
    if (options->sampled_clock && recorder.clock == EVENT_CLOCK_CYCLES && !options->counts_only)
        recorder.clock = EVENT_CLOCK_SAMPLED;
    *result = (struct record_result){.exit_status = OWN_FAILURE};
    bool is_done = start(&recorder, result, error);
    if (is_done) {
        begin(&recorder);
        recorder.snapshots = (struct snapshots){.options = options,
                                                .shared = &recorder.shared,
                                                .target = &recorder.target,
                                                .writer = recorder.writer,
                                                .prepare = prepare_snapshot,
                                                .context = &recorder};
        watch_begin(&recorder.watch, &recorder.snapshots, recorder.start.ns);
        triggers_start(&recorder.triggers, &recorder.snapshots, drain_ingest(recorder.drain));
        run(&recorder);
        is_done = finish(&recorder, result, error);
    }
    attachment_close(recorder.attachment);
    deaths_free(&recorder.deaths);
    toggle_free(&recorder.toggle);
    shared_destroy(&recorder.shared);
    return is_done;
}
