#include "control.h"

#include <string.h>

#include "announce.h"
#include "arguments.h"
#include "counters.h"
#include "guests.h"
#include "in_line.h"
#include "invariant.h"
#include "libcalls.h"
#include "log.h"
#include "module.h"
#include "site_table.h"
#include "sites.h"
#include "wake.h"

enum { IN_LINE_PAGE_LIMIT = 64 };

struct wishes wishes;
static bool has_sought, has_had_recording;
static bool is_changing; /* sites may be in any state between two plans */

static void exclude(struct plan *draft, const struct catalog_entry *entry)
{
    const struct recording *recording = draft->recording;
    bool is_left_out = entry->is_library ? entry->is_excluded || !libcalls_wants(recording, entry)
                                         : recording->sink->excludes(recording, entry);
    if (is_left_out && plan_set_limit(draft, entry->id, POLICY_OFF))
        draft->limits_guests |= entry->is_guest;
}

/* Gives ids to the modules that lack them, reads their sites, and applies the filters. */
static void take_in_modules(struct plan *draft)
{
    for (struct module *module = modules; module; module = module->next) {
        if (module->abi && !module->is_prepared) {
            module_take_ids(module);
            if (module->first_id)
                site_table_read(module);
            PUBLISH(module->is_prepared, true);
        }
        if (!module_is_traced(module) || !draft->recording)
            continue;
        arguments_choose(module, draft->recording);
        if (module->filtered_for == draft->recording)
            continue;
        bool is_filtered = draft->recording->has_filters || module->importer;
        for (size_t i = 0; is_filtered && i < module->function_count; i++) {
            struct catalog_entry entry = module_function(module, i);
            exclude(draft, &entry);
        }
        for (size_t i = 0; wishes.in_line && i < module->place.code_count; i++)
            if (!in_line_suits(&module->place.code[i]))
                wishes.in_line = IN_LINE_NONE;
    }
}

/* With one thread, the counters can move, and so grow with the modules. With more they cannot, and
 * later functions count through stubs. */
static void plan_in_line(struct thread *thread, struct plan *draft)
{
    if (wishes.in_line == IN_LINE_ALL) {
        uint32_t needed = (function_id_limit() >> COUNTER_PAGE_SHIFT) + 1;
        if (needed > draft->in_line_pages && draft->in_line_pages < IN_LINE_PAGE_LIMIT)
            draft->in_line_pages =
                needed < IN_LINE_PAGE_LIMIT / 2 ? needed + needed / 2 + 1 : IN_LINE_PAGE_LIMIT;
    }
    if (wishes.in_line &&
        !(announce(thread, draft) && counters_place_in_line(thread, draft->in_line_pages)))
        wishes.in_line = IN_LINE_NONE;
    /* A site does one thing, as a stub does. */
    draft->in_line =
        draft->counts_for_program || draft->toggles % 2 ? IN_LINE_NONE : wishes.in_line;
}

static void patch(const struct plan *plan, bool is_alone)
{
    for (struct module *module = modules; module; module = module->next) {
        if (!module_is_traced(module) || module->patched_for == plan->generation)
            continue;
        arguments_patch(module, plan);
        sites_patch(module, plan, is_alone);
        PUBLISH(module_state(module)->on, plan_is_active(plan));
        module->patched_for = plan->generation;
    }
    /* The assembly hooks take every function alike. */
    bool is_fast = plan->recording && !plan->limits_guests;
    arch_set_guest_hooks(is_fast ? plan->recording->stub : STUB_SLOW);
    guest_is_on = plan_is_active(plan);
}

/* Sends every thread's next event to the slow path, which will find the new plan. */
static void publish(const struct plan *plan)
{
    struct recording *stopped = plan->policy == POLICY_OFF && plan_in_force->policy != POLICY_OFF
                                    ? plan_in_force->recording
                                    : NULL;
    plan_publish(plan);
    uint64_t now = stopped ? recording_clock(stopped) : 0;
    if (stopped)
        stopped->stops++;
    for (struct thread *thread = this_process->threads; thread; thread = thread->next) {
        thread_disarm(thread);
        counters_disarm(thread);
        if (stopped && thread->policy == POLICY_TIME && !thread->stream.cut_tick)
            thread->stream.cut_tick = now;
    }
}

static uint32_t demoted_count(const struct plan *plan)
{
    return plan->limits ? plan->limits->demoted_count : 0;
}

/* Sites cannot all change at once, and a frame must not have its entry logged and its exit missed.
 * So they do more before a plan that needs more is in force, and less only after. */
void control_commit(struct thread *thread, struct plan *draft)
{
    const struct plan *old = plan_in_force, *plan = plan_is_news(draft) ? draft : old;
    bool needs_less = plan->policy < old->policy || demoted_count(plan) > demoted_count(old);
    bool is_alone = os_is_alone() || old->in_line == IN_LINE_ALL;
    /* What was paused from the start names its functions too, so that its trace can say so. */
    bool announces = plan->policy != POLICY_OFF ||
                     (recording_is_poised(plan->recording) &&
                      (!plan->recording->ancestor || this_process->joined == plan->recording));
    __atomic_store_n(&is_changing, true, __ATOMIC_SEQ_CST);
    if (announces)
        announce(thread, plan);
    if (plan != old && needs_less)
        publish(plan);
    patch(plan, is_alone);
    if (plan != old && !needs_less)
        publish(plan);
    for (struct module *module = modules; module; module = module->next)
        if (module_is_traced(module))
            module->filtered_for = plan->recording;
    wake_update(plan);
    PUBLISH(is_changing, false);
    if (announces && plan->recording->wants_code)
        announce(thread, plan);
}

static void read_mail(struct recording *recording)
{
    bool was_poked = recording && recording->was_poked && *recording->was_poked;
    if (was_poked)
        __atomic_store_n(recording->was_poked, 0, __ATOMIC_SEQ_CST);
    for (struct module *module = modules; module && (was_poked || is_changing);
         module = module->next)
        module->patched_for = 0;
    if (recording && recording->toggles)
        recording->toggles_seen = *recording->toggles;
}

static void apply(struct thread *thread, struct plan *draft)
{
    struct recording *recording = draft->recording;
    read_mail(recording);
    draft->toggles = recording ? recording->toggles_seen : 0;
    draft->counts_for_program = wishes.counts_for_program;
    draft->follows_callers = wishes.follows_callers;
    bool records = recording && !recording->is_held &&
                   (!recording->starts_paused || wishes.regions || draft->toggles % 2);
    draft->policy = records ? recording->policy : POLICY_OFF;
    if (plan_is_active(draft) || recording_is_poised(recording))
        take_in_modules(draft);
    plan_in_line(thread, draft);
    control_commit(thread, draft);
}

void control_apply(struct thread *thread)
{
    do
        apply(thread, plan_draft());
    while (control_has_mail(plan_in_force->recording));
}

void control_lock_and_apply(struct thread *thread, void *unused)
{
    (void)unused;
    process_lock();
    control_apply(thread);
    process_unlock();
}

static void detach(struct thread *thread)
{
    struct recording *recording = plan_in_force->recording;
    struct plan *draft = plan_draft();
    *draft = (struct plan){.generation = draft->generation};
    wishes.in_line = IN_LINE_NONE;
    apply(thread, draft);
    if (thread->recording == recording && thread->stream.cut_tick)
        log_cut(thread, thread->stream.cut_tick, recording->stops);
    if (thread->recording == recording && thread->stream.in_line_pages)
        in_line_set_base(NULL);
    announce_leave_others(thread, NULL);
    recording->sink->release(recording);
}

void control_attach(struct thread *thread, struct recording *recording)
{
    has_sought = true;
    if (plan_in_force->recording)
        detach(thread);
    if (!recording)
        return;
    has_had_recording = true;
    struct plan *draft = plan_draft();
    INVARIANT(!draft->limits);
    draft->recording = recording;
    for (size_t i = 0; recording->has_filters && i < guests_count(); i++)
        exclude(draft, guests_at(i));
    bool counts = recording->policy == POLICY_COUNT || recording->budget;
    const char *in_line = os_setting("FTRACE_IN_LINE");
    bool is_refused = in_line && strcmp(in_line, "0") == 0;
    wishes.in_line = counts && !is_refused && in_line_is_possible() ? IN_LINE_ALL : IN_LINE_NONE;
    apply(thread, draft);
    control_apply(thread);
}

struct recording *control_open_named(void)
{
    struct recording *recording = recording_join_recorder();
    const char *output = os_setting("FTRACE_OUTPUT"), *paused = os_setting("FTRACE_PAUSED");
    if (!recording && output)
        recording = recording_open_file(output, paused && strcmp(paused, "0") != 0);
    return recording;
}

void control_seek(struct thread *thread)
{
    if (!has_sought)
        control_attach(thread, control_open_named());
}

bool control_has_sought(void)
{
    return has_sought;
}

bool control_has_had_recording(void)
{
    return has_had_recording;
}

bool control_is_torn(void)
{
    return is_changing;
}
