#include "analysis/diff.h"

#include "analysis/align.h"
#include "analysis/names.h"
#include "analysis/profile.h"
#include "analysis/shorten.h"
#include "base/text.h"

/* What must be equal for two functions to pair. A function may lack a key, and then waits. */
enum key { KEY_IDENTITY, KEY_VARIABLE, KEY_UNNUMBERED, KEY_FAMILY };
enum place { PATH, PATH_AND_LINE, BASE_NAME, BASE_NAME_AND_LINE, ANYWHERE };

/* The file comes before the line: a file's namesakes that all moved down pair in their order, and
 * not with whichever one now has their line. */
static const struct round {
    enum key key;
    enum place place;
} rounds[] = {{KEY_IDENTITY, PATH},        {KEY_IDENTITY, PATH_AND_LINE},
              {KEY_IDENTITY, BASE_NAME},   {KEY_IDENTITY, BASE_NAME_AND_LINE},
              {KEY_IDENTITY, ANYWHERE},    {KEY_VARIABLE, BASE_NAME},
              {KEY_UNNUMBERED, BASE_NAME}, {KEY_FAMILY, BASE_NAME}};

struct candidate {
    struct diff_side side;
    struct align_item item;
    bool is_new, ran, is_paired;
    /* For this round: */
    char *key;        /* NULL to wait */
    const char *file; /* as much of it as is compared */
    uint32_t line;
};

typedef ARRAY(struct candidate) candidate_list;

static struct diff_side add_candidates(candidate_list *list, const struct selection *selection,
                                       bool is_new)
{
    struct profile profile = profile_build(selection, GROUP_NONE);
    struct untimed untimed = untimed_find(selection);
    size_t first = list->count;
    const struct profile_row *row = profile.rows.items, *end = row + profile.rows.count;
    for (uint32_t i = 0; i < selection->trace->functions.count; i++) {
        if (!selection->shown[i])
            continue;
        const struct trace_function *function = &selection->trace->functions.items[i];
        struct diff_side side = {function,
                                 .has_unknown_calls = !function_is_counted(function) ||
                                                      (untimed.is_unknown && untimed.is_unknown[i]),
                                 .is_estimated = function_is_estimated(function)};
        bool ran = row < end && row->function == i;
        if (ran) {
            side.calls = row->calls;
            side.inclusive = row->inclusive;
            side.exclusive = row->exclusive;
            side.is_estimated |= row->is_estimated;
            row++;
        }
        const char *name = function->kind == FUNCTION_GUEST ? "" : function->name;
        *ARRAY_ADD(*list) = (struct candidate){
            side, align_item(name, side.calls, !side.has_unknown_calls), is_new, .ran = ran};
    }
    if (list->count > first)
        align_share_calls(&list->items[first].item, list->count - first, sizeof *list->items);
    struct diff_side total = {.calls = profile.calls, profile.total, profile.total};
    profile_free(&profile);
    untimed_free(&untimed);
    return total;
}

static char *without_numbers(char *name)
{
    char *to = name;
    for (const char *at = name; *at;) {
        *to++ = *at++;
        if (to[-1] == '#')
            at += strspn(at, "0123456789");
    }
    *to = 0;
    return name;
}

static char *make_key(const struct candidate *candidate, struct round round)
{
    struct named function = names_describe(candidate->side.function);
    const char *variable = name_is_in_variable(&function) ? function.short_name : "";
    bool has_lambda = candidate->item.number;
    switch (round.key) {
    case KEY_IDENTITY:
        if (!has_lambda)
            return memory_format("%s", function.name);
        return round.place == PATH_AND_LINE || round.place == BASE_NAME_AND_LINE
                   ? NULL
                   : without_numbers(memory_format("%s %s", function.name, variable));
    case KEY_VARIABLE:
        return shorten_to_family(variable);
    case KEY_UNNUMBERED:
        return has_lambda ? without_numbers(memory_format("%s", function.name)) : NULL;
    default:
        return function.is_guest ? NULL : shorten_to_family(function.name);
    }
}

static int compare_keys(const struct candidate *a, const struct candidate *b)
{
    if (!a->key || !b->key)
        return !a->key - !b->key;
    int order = strcmp(a->key, b->key);
    order = order ? order : larger_first(a->side.function->kind, b->side.function->kind);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order : larger_first(a->line, b->line);
}

/* Among equal keys the old come first, and each side is in the order of its source. */
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = compare_keys(a, b);
    order = order ? order : a->is_new - b->is_new;
    order = order ? order : strcmp(a->side.function->file, b->side.function->file);
    order = order ? order : larger_first(b->side.function->line, a->side.function->line);
    order = order ? order : larger_first(b->item.number, a->item.number);
    return order ? order : strcmp(a->side.function->name, b->side.function->name);
}

static void add_pair(struct diff *diff, struct candidate *old, struct candidate *new, bool is_guess)
{
    old->is_paired = new->is_paired = true;
    if (old->ran || new->ran)
        *ARRAY_ADD(diff->rows) = (struct diff_row){old->side, new->side, .is_guess = is_guess};
}

static void pair_by_likeness(struct diff *diff, struct candidate *group, size_t olds, size_t count,
                             enum key key)
{
    struct align_item *items = memory_new(count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = group[i].item;
    size_t *partners = align(items, olds, items + olds, count - olds);
    for (size_t i = 0; i < olds; i++) {
        if (partners[i] == ALIGN_UNPAIRED)
            continue;
        struct candidate *new = &group[olds + partners[i]];
        bool is_renamed = strcmp(group[i].side.function->name, new->side.function->name) != 0;
        bool is_sure = count == 2 && key == KEY_IDENTITY;
        add_pair(diff, &group[i], new, !is_sure && (is_renamed || 2 * olds != count));
    }
    free(partners);
    free(items);
}

/* The group's candidates have one key, and its first `olds` are old. */
static void pair_group(struct diff *diff, struct candidate *group, size_t olds, size_t count,
                       struct round round)
{
    if (!olds || olds == count || (round.place == ANYWHERE && count > 2))
        return;
    if (round.key != KEY_IDENTITY || group->item.number)
        pair_by_likeness(diff, group, olds, count, round.key);
    else
        for (size_t i = 0; i < olds && 2 * olds == count; i++)
            add_pair(diff, &group[i], &group[olds + i], false);
}

/* Leaves in the list those that it does not pair. */
static void play_round(struct diff *diff, candidate_list *list, struct round round)
{
    struct candidate *items = list->items;
    for (struct candidate *item = items; item < items + list->count; item++) {
        const struct trace_function *function = item->side.function;
        item->key = make_key(item, round);
        item->file = round.place == ANYWHERE   ? ""
                     : round.place < BASE_NAME ? function->file
                                               : text_base_name(function->file);
        item->line =
            round.place == PATH_AND_LINE || round.place == BASE_NAME_AND_LINE ? function->line : 0;
    }
    qsort(items, list->count, sizeof *items, compare_candidates);
    for (size_t first = 0, end = 0; first < list->count && items[first].key; first = end) {
        size_t olds = 0;
        for (; end < list->count && compare_keys(&items[first], &items[end]) == 0; end++)
            olds += !items[end].is_new;
        pair_group(diff, &items[first], olds, end - first, round);
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        free(items[i].key);
        if (!items[i].is_paired)
            items[kept++] = items[i];
    }
    list->count = kept;
}

static bool exceeds(uint64_t before, uint64_t after, double percent, uint64_t slack)
{
    return percent >= 0 && after > before && after - before > slack &&
           (double)(after - before) * 100 > (double)before * percent;
}

static void judge(struct diff_row *row, const struct diff_limits *limits, enum time_kind time)
{
    if (!row->old.function && limits->allows_new)
        return;
    row->calls_fail = diff_knows_calls(row) &&
                      row->new.calls >= limits->min_calls &&exceeds(row->old.calls, row->new.calls,
                                                                    limits->calls_percent, 0);
    row->time_fails = diff_knows_time(row) && exceeds(times_get(row->old.inclusive, time),
                                                      times_get(row->new.inclusive, time),
                                                      limits->time_percent, limits->noise_ns);
}

struct diff diff_build(const struct selection *old, const struct selection *new,
                       const struct diff_limits *limits)
{
    candidate_list list = {0};
    ARRAY_RESERVE(list, old->trace->functions.count + new->trace->functions.count);
    struct diff diff = {0};
    diff.old_total = add_candidates(&list, old, false);
    diff.new_total = add_candidates(&list, new, true);
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        play_round(&diff, &list, rounds[i]);
    for (struct candidate *item = list.items; item < list.items + list.count; item++)
        if (item->ran)
            *ARRAY_ADD(diff.rows) = item->is_new ? (struct diff_row){.new = item->side}
                                                 : (struct diff_row){.old = item->side};
    free(list.items);
    for (size_t i = 0; i < diff.rows.count; i++) {
        struct diff_row *row = &diff.rows.items[i];
        judge(row, limits, new->time);
        diff.sum.old.calls += diff_knows_calls(row) ? row->old.calls : 0;
        diff.sum.new.calls += diff_knows_calls(row) ? row->new.calls : 0;
    }
    diff.sum.calls_fail =
        exceeds(diff.sum.old.calls, diff.sum.new.calls, limits->total_calls_percent, 0);
    return diff;
}
