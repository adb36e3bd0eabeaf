#include "announce.h"

#include <string.h>

#include "demoted.h"
#include "guests.h"
#include "keys.h"
#include "libcalls.h"
#include "log.h"
#include "module.h"
#include "recording.h"
#include "tape_head.h"

/* A recording's `names` << 32 | how many guests have been named there. */
static uint64_t guests_named;
/* The last key that has been named under those `names`, or NULL. */
static const struct key *last_key_named;
static uint32_t keys_named_in;

static void log_function(struct thread *thread, const struct plan *plan,
                         const struct catalog_entry *entry)
{
    bool is_excluded = entry->is_excluded || plan_limit(plan, entry->id) == POLICY_OFF;
    struct blob_function numbers = {entry->id, entry->line,
                                    (entry->is_guest ? FUNCTION_IS_GUEST : 0) |
                                        (entry->is_library ? FUNCTION_IS_LIBRARY : 0) |
                                        (entry->has_unseen_calls ? FUNCTION_HAS_UNSEEN_CALLS : 0) |
                                        (is_excluded ? FUNCTION_IS_EXCLUDED : 0)};
    struct blob_part parts[] = {{&numbers, sizeof numbers},
                                blob_text(entry->name),
                                blob_text(entry->short_name),
                                blob_text(entry->file),
                                blob_text(entry->module)};
    log_blob(thread, BLOB_FUNCTION, parts, sizeof parts / sizeof *parts);
}

static size_t first_unnamed_guest(const struct recording *recording)
{
    return guests_named >> 32 == recording->names ? (uint32_t)guests_named : 0;
}

static const struct key *first_unnamed_key(const struct recording *recording)
{
    return keys_named_in == recording->names && last_key_named ? last_key_named->next
                                                               : keys_first();
}

static void log_keys(struct thread *thread, const struct recording *recording)
{
    for (const struct key *key = first_unnamed_key(recording); key; key = key->next) {
        struct blob_part parts[] = {{&key->numbers, sizeof key->numbers},
                                    blob_text(key->name),
                                    {key->enumerators, key->enumerators_size}};
        log_blob(thread, BLOB_KEY, parts, key->enumerators_size ? 3 : 2);
        if (thread->stream.has_failed)
            return;
        PUBLISH(last_key_named, key);
        PUBLISH(keys_named_in, recording->names);
    }
}

static bool needs_names(const struct module *module, const struct recording *recording)
{
    return module_is_traced(module) && module->named_in != recording->names;
}

/* Rises with each fork and each recording. A serial does not: every recording begins them afresh.
 */
static uint32_t joinings;

static bool needs_stubs_named(const struct module *module, const struct recording *recording)
{
    return recording->wants_code && module->abi && module->linked &&
           module->linked->named_to != joinings;
}

static void log_names(struct thread *thread, const struct plan *plan)
{
    struct recording *recording = plan->recording;
    /* First, so that a child never takes for named what its ancestor has not been named for. */
    recording->ancestor = (uint64_t)this_process->serial << 32 | function_id_limit();
    for (struct module *module = modules; module; module = module->next) {
        if (!needs_names(module, recording))
            continue;
        for (size_t i = 0; i < module->function_count; i++) {
            struct catalog_entry entry = module_function(module, i);
            /* The wrappers that an earlier recording asked for are nothing to this one. */
            if (!entry.is_library || libcalls_wants(recording, &entry))
                log_function(thread, plan, &entry);
        }
        if (!thread->stream.has_failed)
            PUBLISH(module->named_in, recording->names);
    }
    for (size_t i = first_unnamed_guest(recording); i < guests_count(); i++)
        log_function(thread, plan, guests_at(i));
    if (!thread->stream.has_failed)
        PUBLISH(guests_named, (uint64_t)recording->names << 32 | guests_count());
    log_keys(thread, recording);
}

static void log_code(struct thread *thread, const struct code_range *range)
{
    struct blob_code code = {range->start, range->end - range->start};
    log_blob(thread, BLOB_CODE, &(struct blob_part){&code, sizeof code}, 1);
}

static void log_stubs(struct thread *thread, const struct module *module)
{
    log_code(thread, &module->linked->code);
    if (module->importer)
        log_code(thread, module->place.code);
    module->linked->named_to = joinings;
}

static void log_demoted(struct thread *thread, const struct plan *plan)
{
    size_t count;
    const uint32_t *entries = demoted_entries(plan, &count);
    struct blob_demoted head = {plan->revision, this_process->revision};
    struct blob_part parts[] = {{&head, sizeof head}, {entries, count * sizeof *entries}};
    log_blob(thread, BLOB_DEMOTED, parts, count ? 2 : 1);
    if (!thread->stream.has_failed)
        this_process->revision = plan->revision;
}

/* Returns the ancestor to name, or 0. */
static uint64_t join(struct recording *recording)
{
    if (this_process->joined == recording)
        return 0;
    bool has_forgotten = false;
    this_process->serial = recording->sink->join(recording, &has_forgotten);
    this_process->revision = this_process->guest_cost = 0;
    joinings++;
    this_process->joined = recording;
    if (has_forgotten)
        recording_forget_names(recording);
    return recording->ancestor;
}

void announce_leave_others(struct thread *thread, struct recording *recording)
{
    if (thread->recording == recording)
        return;
    thread_disarm(thread);
    thread->policy = POLICY_OFF;
    thread->tallies[FOR_RECORDING] = NULL;
    thread->generation = 0;
    if (thread->recording) {
        tape_head_unload();
        thread->cursor = (uint32_t)thread->cursor; /* which no slot holds */
        memset(&thread->stream, 0, sizeof thread->stream);
    }
    thread->recording = recording;
}

bool announce(struct thread *thread, const struct plan *plan)
{
    struct recording *recording = plan->recording;
    announce_leave_others(thread, recording);
    if (!recording)
        return false;
    uint64_t ancestor = join(recording);
    if (!log_open(thread))
        return false;
    bool has_names =
        first_unnamed_guest(recording) < guests_count() || first_unnamed_key(recording);
    bool has_stubs = false;
    for (const struct module *module = modules; module; module = module->next) {
        has_names |= needs_names(module, recording);
        has_stubs |= needs_stubs_named(module, recording);
    }
    bool has_demoted = this_process->revision != plan->revision;
    bool has_cost = this_process->guest_cost != guest_cost;
    if (!ancestor && !has_names && !has_stubs && !has_demoted && !has_cost)
        return true;

    log_pause(thread);
    if (ancestor) {
        struct blob_ancestor blob = {(uint32_t)(ancestor >> 32), (uint32_t)ancestor};
        log_blob(thread, BLOB_ANCESTOR, &(struct blob_part){&blob, sizeof blob}, 1);
    }
    if (has_names)
        log_names(thread, plan);
    for (struct module *module = modules; has_stubs && module; module = module->next)
        if (needs_stubs_named(module, recording))
            log_stubs(thread, module);
    if (has_demoted)
        log_demoted(thread, plan);
    if (has_cost)
        log_blob(thread, BLOB_GUEST_COST, &(struct blob_part){&guest_cost, sizeof guest_cost}, 1);
    this_process->guest_cost = guest_cost;
    log_resume(thread);
    return !thread->stream.has_failed;
}
