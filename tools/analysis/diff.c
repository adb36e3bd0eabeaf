#include "analysis/diff.h"

#include <string.h>

#include "analysis/names.h"
#include "analysis/profile.h"
#include "base/text.h"

struct candidate {
    struct diff_side side;
    bool is_new, ran;
    const char *file; /* as much of it as this round compares */
    uint32_t line;
};

typedef ARRAY(struct candidate) candidate_list;

static struct diff_side add_candidates(candidate_list *list, const struct selection *selection,
                                       bool is_new)
{
    struct profile profile = profile_build(selection, GROUP_NONE);
    const struct profile_row *row = profile.rows.items, *end = row + profile.rows.count;
    for (uint32_t i = 0; i < selection->trace->functions.count; i++) {
        if (!selection->shown[i])
            continue;
        struct candidate *candidate = ARRAY_ADD(*list);
        const struct trace_function *function = &selection->trace->functions.items[i];
        *candidate = (struct candidate){.side.function = function, .is_new = is_new};
        if (row < end && row->function == i) {
            candidate->side =
                (struct diff_side){function, row->calls, row->inclusive, row->exclusive};
            candidate->ran = true;
            row++;
        }
    }
    struct diff_side total = {NULL, profile.calls, profile.total, profile.total};
    profile_free(&profile);
    return total;
}

static int compare_keys(const struct candidate *a, const struct candidate *b)
{
    int order = strcmp(a->side.function->name, b->side.function->name);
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
    return order ? order : larger_first(b->side.function->line, a->side.function->line);
}

/* Pairs the candidates of each key that both sides have equally often, and keeps the rest. */
static void pair_up(struct diff *diff, candidate_list *list, bool only_unique)
{
    struct candidate *items = list->items;
    qsort(items, list->count, sizeof *items, compare_candidates);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        size_t olds = 0;
        for (; end < list->count && compare_keys(&items[first], &items[end]) == 0; end++)
            olds += !items[end].is_new;
        if (2 * olds != end - first || (only_unique && olds > 1)) {
            memmove(&items[kept], &items[first], (end - first) * sizeof *items);
            kept += end - first;
            continue;
        }
        for (struct candidate *old = &items[first]; old < &items[first + olds]; old++)
            if (old->ran || old[olds].ran)
                *ARRAY_ADD(diff->rows) = (struct diff_row){.old = old->side, .new = old[olds].side};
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
    if ((row->old.function && !function_is_counted(row->old.function)) ||
        (row->new.function && !function_is_counted(row->new.function)))
        return;
    row->calls_fail = exceeds(row->old.calls, row->new.calls, limits->calls_percent, 0);
    row->time_fails =
        exceeds(times_get(row->old.inclusive, time), times_get(row->new.inclusive, time),
                limits->time_percent, limits->noise_ns);
}

struct diff diff_build(const struct selection *old, const struct selection *new,
                       const struct diff_limits *limits)
{
    /* The file comes before the line: a file's namesakes, such as lambdas, that all moved down
     * pair in their order, and not with whichever one now has their line. */
    enum { PATH, PATH_AND_LINE, BASE_NAME, BASE_NAME_AND_LINE, NAME_ONLY, ROUNDS };
    candidate_list list = {0};
    ARRAY_RESERVE(list, 1);
    struct diff diff = {0};
    diff.old_total = add_candidates(&list, old, false);
    diff.new_total = add_candidates(&list, new, true);
    for (int round = 0; round < ROUNDS; round++) {
        for (struct candidate *item = list.items; item < list.items + list.count; item++) {
            const struct trace_function *function = item->side.function;
            item->file = round == NAME_ONLY  ? ""
                         : round < BASE_NAME ? function->file
                                             : text_base_name(function->file);
            item->line = round == PATH_AND_LINE || round == BASE_NAME_AND_LINE ? function->line : 0;
        }
        pair_up(&diff, &list, round == NAME_ONLY);
    }
    for (struct candidate *item = list.items; item < list.items + list.count; item++)
        if (item->ran)
            *ARRAY_ADD(diff.rows) = item->is_new ? (struct diff_row){.new = item->side}
                                                 : (struct diff_row){.old = item->side};
    free(list.items);
    for (size_t i = 0; i < diff.rows.count; i++)
        judge(&diff.rows.items[i], limits, new->time);
    return diff;
}
