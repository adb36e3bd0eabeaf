#include "analysis/profile.h"

#include <string.h>

#include "analysis/coroutines.h"
#include "analysis/names.h"
#include "analysis/shorten.h"
#include "analysis/tree.h"
#include "analysis/value_name.h"
#include "base/map.h"

/* What one worker has summed. */
struct tally {
    ARRAY(struct profile_row) rows;
    uint32_t *row_of; /* by function: 1 + the row that it used last, or 0 */
    enum time_kind time;

    struct map row_by_key; /* 1 + the row, by group and function; empty without groups */
    const struct grouping *grouping;
    uint32_t *open; /* by group: its shown frames on the stack */

    struct value_reader *reader;
    struct value_groups values;
    char padding[CACHE_LINE];
};

struct grouping {
    const bool *shown;
    uint32_t *of_thread, *of_function; /* one of them, or neither */
    const struct trace *trace;
    uint32_t slot; /* of the value that groups calls, or NO_SLOT */
};

static uint32_t group_of(const struct grouping *grouping, uint32_t thread, uint32_t function)
{
    return grouping->of_thread     ? grouping->of_thread[thread]
           : grouping->of_function ? grouping->of_function[function]
                                   : 0;
}

static struct profile_row *find_row(struct tally *tally, uint32_t group, uint32_t function)
{
    uint64_t key = (uint64_t)group << 32 | function;
    bool is_flat = !tally->grouping->of_thread && !tally->grouping->of_function &&
                   tally->grouping->slot == NO_SLOT;
    uint64_t row = is_flat ? tally->row_of[function] : map_get(&tally->row_by_key, key);
    if (!row) {
        *ARRAY_ADD(tally->rows) = (struct profile_row){.function = function, .group = group};
        row = tally->rows.count;
        if (!is_flat)
            map_put(&tally->row_by_key, key, row);
    }
    if (function != NO_FUNCTION)
        tally->row_of[function] = (uint32_t)row;
    return &tally->rows.items[row - 1];
}

static inline void add_duration(struct profile_row *row, const struct call *call,
                                enum time_kind time)
{
    uint64_t duration = times_get(call->whole, time);
    row->durations_sum += duration;
    if (__builtin_expect(call->flags & CALL_RESUMED, 0))
        row->away_ns += call->away_ns;
    histogram_add(&row->durations, duration);
}

static inline void add_call(struct profile_row *row, const struct call *call, bool outermost,
                            enum time_kind time)
{
    uint64_t once = -(uint64_t)outermost; /* a branch on this would often be mispredicted */
    row->calls += call->flags & CALL_COUNTS;
    row->flags_seen |= call->flags;
    times_add(&row->exclusive, call->exclusive);
    times_add(&row->inclusive,
              (struct times){call->inclusive.wall & once, call->inclusive.cpu & once});
    if (call->flags & CALL_WHOLE)
        add_duration(row, call, time);
}

static void flat_leave(void *context, struct call *call)
{
    struct tally *tally = context;
    uint32_t row = tally->row_of[call->function];
    add_call(row ? &tally->rows.items[row - 1] : find_row(tally, 0, call->function), call,
             !(call->flags & CALL_RECURSIVE), tally->time);
}

static void grouped_enter(void *context, struct call *call)
{
    struct tally *tally = context;
    call->user = group_of(tally->grouping, call->thread, call->function);
    tally->open[call->user] += tally->grouping->shown[call->function];
}

static void grouped_leave(void *context, struct call *call)
{
    struct tally *tally = context;
    uint32_t group = (uint32_t)call->user, last = tally->row_of[call->function];
    bool same = last && tally->rows.items[last - 1].group == group;
    add_call(same ? &tally->rows.items[last - 1] : find_row(tally, group, call->function), call,
             !(call->flags & CALL_RECURSIVE), tally->time);
    if (tally->grouping->shown[call->function] && !--tally->open[group])
        times_add(&find_row(tally, group, NO_FUNCTION)->inclusive, call->inclusive);
}

static uint32_t value_group_of(struct tally *tally, const struct call *call)
{
    const struct grouping *grouping = tally->grouping;
    struct call_values values =
        value_reader_get(grouping->shown[call->function] ? tally->reader : NULL, call->id);
    return value_groups_add(&tally->values, value_in_slot(grouping->trace, values, grouping->slot));
}

static void valued_enter(void *context, struct call *call)
{
    struct tally *tally = context;
    uint32_t group = value_group_of(tally, call);
    uint32_t last = tally->row_of[call->function];
    struct profile_row *row = last && tally->rows.items[last - 1].group == group
                                  ? &tally->rows.items[last - 1]
                                  : find_row(tally, group, call->function);
    row->open++;
    call->user = (uintptr_t)(row - tally->rows.items);
}

static void valued_leave(void *context, struct call *call)
{
    struct tally *tally = context;
    struct profile_row *row = &tally->rows.items[call->user];
    add_call(row, call, !--row->open, tally->time);
}

void profile_merge_row(struct profile_row *into, struct profile_row *from)
{
    into->calls += from->calls;
    into->flags_seen |= from->flags_seen;
    times_add(&into->inclusive, from->inclusive);
    times_add(&into->exclusive, from->exclusive);
    into->durations_sum += from->durations_sum;
    into->away_ns += from->away_ns;
    histogram_merge(&into->durations, &from->durations);
}

void profile_drop_durations(struct profile_row *row, enum time_kind time)
{
    histogram_free(&row->durations);
    bool has_mean = row->calls && !row->has_unknown_calls && !(row->flags_seen & CALL_RECURSIVE);
    row->durations_sum =
        has_mean ? (times_get(row->inclusive, time) + row->calls / 2) / row->calls : 0;
}

/* The replay took a coroutine's first slice for its whole call. */
static void join_coroutines(struct tally *tally, const struct selection *selection)
{
    struct coroutines coroutines = coroutines_join(selection, NO_FUNCTION);
    for (struct profile_row *row = tally->rows.items; row < tally->rows.items + tally->rows.count;
         row++) {
        if (row->function != NO_FUNCTION && coroutines_include(&coroutines, row->function)) {
            histogram_free(&row->durations);
            row->durations = (struct histogram){0};
            row->durations_sum = row->away_ns = 0;
        }
    }
    for (size_t i = 0; i < coroutines.calls.count; i++) {
        struct call call = coroutines_whole(&coroutines, i);
        uint32_t group = tally->grouping->slot != NO_SLOT
                             ? value_group_of(tally, &call)
                             : group_of(tally->grouping, call.thread, call.function);
        add_duration(find_row(tally, group, call.function), &call, tally->time);
    }
    coroutines_free(&coroutines);
}

/* Adds that part of a difference that is modulo 2^64, and stops at zero. */
static void shift(struct times *times, struct times difference, double part)
{
    int64_t wall = (int64_t)((double)(int64_t)difference.wall * part);
    int64_t cpu = (int64_t)((double)(int64_t)difference.cpu * part);
    times_add(times, (struct times){(uint64_t)MAX(wall, 0), (uint64_t)MAX(cpu, 0)});
    times_subtract(times, (struct times){-(uint64_t)MIN(wall, 0), -(uint64_t)MIN(cpu, 0)});
}

/* A function with a row for each thread changes by its calls there if it is demoted, and else by
 * its time. */
static double weight_of(const struct trace *trace, const struct profile_row *row)
{
    return (double)(trace->functions.items[row->function].is_demoted ? row->calls
                                                                     : row->inclusive.cpu);
}

static void add_guest_time(struct tally *tally, const struct selection *selection)
{
    const struct trace *trace = selection->trace;
    time_moves moves = tree_guest_moves(selection);
    if (!moves.count)
        return;
    struct sum {
        struct times exclusive, inclusive;
        double weight;
    } *sums = memory_new(trace->functions.count, sizeof *sums);
    for (const struct time_move *move = moves.items; move < moves.items + moves.count; move++) {
        times_add(&sums[move->function].exclusive, move->exclusive);
        times_add(&sums[move->function].inclusive, move->inclusive);
    }
    struct profile_row *end = tally->rows.items + tally->rows.count;
    for (const struct profile_row *row = tally->rows.items; row < end; row++)
        if (row->function != NO_FUNCTION)
            sums[row->function].weight += weight_of(trace, row);
    for (struct profile_row *row = tally->rows.items; row < end; row++) {
        if (row->function == NO_FUNCTION)
            continue;
        const struct sum *sum = &sums[row->function];
        double part = weight_of(trace, row) / MAX(sum->weight, 1);
        shift(&row->exclusive, sum->exclusive, part);
        shift(&row->inclusive, sum->inclusive, part);
    }
    free(sums);
    free(moves.items);
}

/* Adds what has no events. Returns whether the selectors leave any count unknown. */
static bool add_estimates(struct tally *tally, const struct selection *selection)
{
    const struct trace *trace = selection->trace;
    struct untimed untimed = untimed_find(selection);
    for (size_t i = 0; i < untimed.rows.count; i++) {
        struct untimed_row row = untimed.rows.items[i];
        find_row(tally, group_of(tally->grouping, row.thread, row.function), row.function)->calls +=
            row.calls;
    }
    add_guest_time(tally, selection);
    for (size_t i = 0; i < tally->rows.count; i++) {
        struct profile_row *row = &tally->rows.items[i];
        if (row->function == NO_FUNCTION)
            continue;
        row->is_estimated =
            function_is_estimated(&trace->functions.items[row->function]) ||
            (row->flags_seen & (CALL_ESTIMATED | CALL_COUNTS | CALL_CONTINUED)) == CALL_ESTIMATED;
        row->has_unknown_calls = untimed.calls && untimed.is_unknown[row->function];
        if (!untimed.calls || !trace->functions.items[row->function].is_demoted ||
            !(untimed.calls[row->function] || row->has_unknown_calls))
            continue;
        profile_drop_durations(row, tally->time);
    }
    bool has_unknown = false;
    for (size_t i = 0; i < trace->functions.count && untimed.calls; i++)
        has_unknown |= untimed.is_unknown[i];
    untimed_free(&untimed);
    return has_unknown;
}

struct place {
    const char *text;
    uint32_t function;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    int order = strcmp(a->text, b->text);
    return order ? order : larger_first(b->function, a->function);
}

/* Instances share their name and their place. Any other function stands alone. */
static char *template_key(const struct trace_function *function, uint32_t index)
{
    char *name = function->kind == FUNCTION_GUEST ? NULL : shorten_to_template(function->name);
    char *key =
        name ? memory_format("%u %u %s %s", function->kind, function->line, name, function->file)
             : memory_format("%u", index);
    free(name);
    return key;
}

/* For each function, the first one of the same file, module or template. */
static uint32_t *group_by_place(const struct trace *trace, enum profile_grouping by)
{
    size_t count = trace->functions.count;
    struct place *places = memory_new(count, sizeof *places);
    for (uint32_t i = 0; i < count; i++) {
        const struct trace_function *function = &trace->functions.items[i];
        places[i] = (struct place){by == GROUP_FILE     ? function->file
                                   : by == GROUP_MODULE ? function->module
                                                        : template_key(function, i),
                                   i};
    }
    qsort(places, count, sizeof *places, compare_places);
    uint32_t *groups = memory_new(count, sizeof *groups);
    for (size_t i = 0, first = 0; i < count; i++) {
        if (strcmp(places[i].text, places[first].text) != 0)
            first = i;
        groups[places[i].function] = places[first].function;
    }
    for (size_t i = 0; i < count && by == GROUP_TEMPLATE; i++)
        free((void *)places[i].text);
    free(places);
    return groups;
}

static struct grouping make_grouping(const struct selection *selection, enum profile_grouping by,
                                     uint32_t slot)
{
    const struct trace *trace = selection->trace;
    struct grouping grouping = {.shown = selection->shown, .trace = trace, .slot = slot};
    if (by == GROUP_FILE || by == GROUP_MODULE || by == GROUP_TEMPLATE)
        grouping.of_function = group_by_place(trace, by);
    if (by == GROUP_THREAD || by == GROUP_PROCESS) {
        grouping.of_thread = memory_new(trace->threads.count, sizeof *grouping.of_thread);
        for (uint32_t i = 0; i < trace->threads.count; i++)
            grouping.of_thread[i] = by == GROUP_THREAD ? i : trace->threads.items[i].process;
    }
    return grouping;
}

static int compare_rows(const void *left, const void *right)
{
    const struct profile_row *a = left, *b = right;
    return a->group != b->group ? larger_first(b->group, a->group)
                                : larger_first(b->function, a->function);
}

/* Moves the rows into a profile, and completes the groups' totals, which sort last in a group. */
static struct profile finish(struct tally *tally, const bool *shown, bool grouped)
{
    for (size_t i = 0; i < tally->rows.count && grouped; i++)
        if (tally->rows.items[i].function != NO_FUNCTION && shown[tally->rows.items[i].function])
            find_row(tally, tally->rows.items[i].group, NO_FUNCTION);
    ARRAY_RESERVE(tally->rows, 1);
    qsort(tally->rows.items, tally->rows.count, sizeof *tally->rows.items, compare_rows);

    const struct trace_function *functions = tally->grouping->trace->functions.items;
    struct profile profile = {.rows = {tally->rows.items, 0, tally->rows.capacity}};
    struct profile_row sum = {0};
    bool has_counted = false; /* a group that was only sampled has no calls to tell, not 0 */
    for (size_t i = 0; i < tally->rows.count; i++) {
        struct profile_row row = tally->rows.items[i];
        if (row.function == NO_FUNCTION) {
            row.calls = sum.calls;
            row.exclusive = sum.exclusive;
            row.inclusive.wall = MAX(row.inclusive.wall, sum.exclusive.wall);
            row.inclusive.cpu = MAX(row.inclusive.cpu, sum.exclusive.cpu);
            row.has_unknown_calls = sum.has_unknown_calls || !has_counted;
            *ARRAY_ADD(profile.groups) = row;
            has_counted = false;
            sum = (struct profile_row){0};
            continue;
        }
        profile.calls += row.calls;
        times_add(&profile.total, row.exclusive);
        if (shown[row.function]) {
            sum.calls += row.calls;
            has_counted |= function_is_counted(&functions[row.function]);
            sum.has_unknown_calls |= row.has_unknown_calls;
            times_add(&sum.exclusive, row.exclusive);
            profile.rows.items[profile.rows.count++] = row;
        } else {
            histogram_free(&row.durations);
        }
    }
    return profile;
}

/* By function: whether it is shown, and some call of it has the value. */
static bool *find_valued(const struct tally *tally)
{
    bool *has_value = memory_new(tally->grouping->trace->functions.count + 1, sizeof *has_value);
    for (size_t i = 0; i < tally->rows.count; i++)
        has_value[tally->rows.items[i].function] |= tally->rows.items[i].group != 0;
    return has_value;
}

static struct profile build(const struct selection *selection, enum profile_grouping by,
                            uint32_t slot)
{
    static const struct replay_consumer flat = {NULL, flat_leave},
                                        grouped = {grouped_enter, grouped_leave},
                                        valued = {valued_enter, valued_leave};
    const struct trace *trace = selection->trace;
    struct grouping grouping = make_grouping(selection, by, slot);
    /* Each worker has a row for each function, which pays only if they are called often. */
    size_t workers =
        MIN(selection_workers(selection), 1 + trace->calls / 64 / (trace->functions.count + 1));
    size_t groups = MAX(trace->functions.count, MAX(trace->threads.count, trace->processes.count));
    struct tally *tallies = memory_new(workers, sizeof *tallies);
    for (size_t i = 0; i < workers; i++) {
        tallies[i] = (struct tally){
            .row_of = memory_new(trace->functions.count, sizeof(uint32_t)),
            .time = selection->call_time,
            .grouping = &grouping,
            .open = memory_new(by ? groups : 0, sizeof(uint32_t)),
            .reader = by == GROUP_VALUE ? value_reader_open(selection->trace) : NULL};
        ARRAY_RESERVE(tallies[i].rows, trace->functions.count);
    }
    selection_replay_parallel(selection,
                              by == GROUP_VALUE ? &valued
                              : by              ? &grouped
                                                : &flat,
                              tallies, sizeof *tallies, workers);

    for (size_t i = 1; i < workers; i++) {
        for (size_t r = 0; r < tallies[i].rows.count; r++) {
            struct profile_row *row = &tallies[i].rows.items[r];
            if (by == GROUP_VALUE)
                row->group = value_groups_add(&tallies->values,
                                              value_groups_at(&tallies[i].values, row->group));
            profile_merge_row(find_row(tallies, row->group, row->function), row);
        }
        free(tallies[i].rows.items);
        value_groups_free(&tallies[i].values);
    }
    join_coroutines(tallies, selection);
    bool has_unknown_calls = add_estimates(tallies, selection);
    bool *has_value = by == GROUP_VALUE ? find_valued(tallies) : NULL;
    struct profile profile =
        finish(tallies, has_value ? has_value : selection->shown, by != GROUP_NONE && !has_value);
    free(has_value);
    profile.values = tallies->values;
    profile.has_unknown_calls = has_unknown_calls;
    for (size_t i = 0; i < workers; i++) {
        free(tallies[i].row_of);
        free(tallies[i].open);
        value_reader_close(tallies[i].reader);
        map_free(&tallies[i].row_by_key);
    }
    free(tallies);
    free(grouping.of_thread);
    free(grouping.of_function);
    return profile;
}

struct profile profile_build(const struct selection *selection, enum profile_grouping by)
{
    return build(selection, by, NO_SLOT);
}

struct profile profile_build_by_value(const struct selection *selection, uint32_t slot)
{
    return build(selection, GROUP_VALUE, slot);
}

uint64_t profile_mean(const struct profile_row *row)
{
    return row->durations.count
               ? (row->durations_sum + row->durations.count / 2) / row->durations.count
               : row->durations_sum;
}

static int compare_inclusive(const struct profile_row *a, const struct profile_row *b,
                             enum time_kind time)
{
    int order = larger_first(times_get(a->inclusive, time), times_get(b->inclusive, time));
    return order ? order : compare_rows(a, b);
}

static int compare_wall(const void *left, const void *right)
{
    return compare_inclusive(left, right, TIME_WALL);
}

static int compare_cpu(const void *left, const void *right)
{
    return compare_inclusive(left, right, TIME_CPU);
}

void profile_sort_by_inclusive(struct profile *profile, enum time_kind time)
{
    qsort(profile->rows.items, profile->rows.count, sizeof *profile->rows.items,
          time == TIME_CPU ? compare_cpu : compare_wall);
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->rows.count; i++)
        histogram_free(&profile->rows.items[i].durations);
    free(profile->rows.items);
    free(profile->groups.items);
    value_groups_free(&profile->values);
}
