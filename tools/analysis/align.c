#include "analysis/align.h"

#include <assert.h>
#include <math.h>

#include "base/memory.h"

enum { CELL_LIMIT = 1 << 20 };
/* Unlike counts cost from CHANGED to CHANGED + 1. An old item stays unpaired only to make room. */
static const double CHANGED = 0.4, SHIFTED = 0.4, RETYPED = 0.6, UNPAIRED = 1.9;

/* Where the path that leads to `at` begins. */
static const char *path_start(const char *name, const char *at)
{
    for (size_t depth = 0; at > name; at--) {
        bool is_qualifier = strncmp(at, "const::", strlen("const::")) == 0;
        if (!depth && strchr("<({, ", at[-1]) && !is_qualifier)
            break;
        depth += (strchr(">)}", at[-1]) != NULL) - (strchr("<({", at[-1]) != NULL);
    }
    return at;
}

struct align_item align_item(const char *name, uint64_t calls, bool knows_calls)
{
    struct span none = {name, name}, rest = span_of(name);
    struct align_item item = {{calls, knows_calls}, .closure = none, .signature = none};
    const char *last = NULL;
    for (const char *at; (at = strstr(rest.at, "{lambda"));) {
        last = rest.at = at;
        syntax_token(&rest);
    }
    if (!last)
        return item;
    item.closure = (struct span){path_start(name, last), rest.at};
    item.is_that_lambda = !span_size(rest) || span_starts(rest, "::operator()");
    rest.at = last + strlen("{lambda");
    item.signature = span_starts(rest, "(") ? syntax_token(&rest) : none;
    item.number = span_starts(rest, "#") ? (int32_t)strtol(rest.at + 1, NULL, 10) : 0;
    return item;
}

static int compare_closures(const void *left, const void *right)
{
    struct span a = (*(struct align_item *const *)left)->closure;
    struct span b = (*(struct align_item *const *)right)->closure;
    int order = (span_size(a) > span_size(b)) - (span_size(a) < span_size(b));
    return order ? order : memcmp(a.at, b.at, span_size(a));
}

void align_share_calls(struct align_item *items, size_t count, size_t stride)
{
    struct align_item **sorted = memory_new(count, sizeof *sorted);
    size_t mentions = 0;
    for (size_t i = 0; i < count; i++) {
        sorted[mentions] = (struct align_item *)((char *)items + i * stride);
        mentions += sorted[mentions]->number != 0;
    }
    qsort(sorted, mentions, sizeof *sorted, compare_closures);
    for (size_t first = 0, end = 0; first < mentions;) {
        struct align_count sum = {0};
        for (; end < mentions && compare_closures(&sorted[first], &sorted[end]) == 0; end++)
            if (sorted[end]->is_that_lambda && sorted[end]->own.is_known)
                sum = (struct align_count){sum.calls + sorted[end]->own.calls, true};
        for (; first < end; first++)
            if (!sorted[first]->is_that_lambda)
                sorted[first]->of_lambda = sum;
    }
    free(sorted);
}

static double unlikeness(const struct align_item *old, const struct align_item *new)
{
    bool by_lambda = old->of_lambda.is_known && new->of_lambda.is_known;
    struct align_count a = by_lambda ? old->of_lambda : old->own;
    struct align_count b = by_lambda ? new->of_lambda : new->own;
    double cost = 0;
    if (a.is_known && b.is_known && a.calls != b.calls)
        cost = CHANGED + 1 - (double)MIN(a.calls, b.calls) / (double)MAX(a.calls, b.calls);
    if (span_size(old->signature) && span_size(new->signature) &&
        !span_equals(old->signature, new->signature))
        cost += RETYPED;
    return cost;
}

/* A way to pair the first items of both lists. */
struct way {
    double cost;
    long shift;  /* from the old number to the new, in its last pair */
    size_t last; /* the cell of that pair, or 0 */
};

/* For the first i old and j new items. */
struct cell {
    struct way best, paired; /* the second pairs the last of each */
    size_t before;           /* the cell of the pair before that, or 0 */
};

static double going_on(struct way way, long shift)
{
    return way.cost + (way.shift != shift ? SHIFTED : 0);
}

static void fill(struct cell *cells, size_t at, size_t width, const struct align_item *old,
                 const struct align_item *new)
{
    const struct cell *diagonal = &cells[at - width - 1];
    long shift = new->number - old->number;
    struct way from = going_on(diagonal->paired, shift) <= going_on(diagonal->best, shift)
                          ? diagonal->paired
                          : diagonal->best;
    struct way paired = {going_on(from, shift) + unlikeness(old, new), shift, at};
    struct way best = cells[at - width].best;
    best.cost += UNPAIRED;
    best = cells[at - 1].best.cost <= best.cost ? cells[at - 1].best : best;
    cells[at] = (struct cell){paired.cost < best.cost ? paired : best, paired, from.last};
}

size_t *align(const struct align_item *old, size_t old_count, const struct align_item *new,
              size_t new_count)
{
    size_t *partners = memory_new(old_count, sizeof *partners), width = new_count + 1;
    bool is_large = old_count * new_count > CELL_LIMIT;
    for (size_t i = 0; i < old_count; i++)
        partners[i] = is_large && i < new_count ? i : ALIGN_UNPAIRED;
    if (is_large)
        return partners;
    assert(width > 0);
    size_t count = (old_count + 1) * width;
    struct cell *cells = memory_new(count, sizeof *cells);
    for (size_t at = 0; at < count; at++) {
        size_t i = at / width, j = at % width;
        if (i && j)
            fill(cells, at, width, &old[i - 1], &new[j - 1]);
        else
            cells[at] = (struct cell){.best.cost = UNPAIRED * (double)i, .paired.cost = INFINITY};
    }
    for (size_t at = cells[count - 1].best.last; at; at = cells[at].before)
        partners[at / width - 1] = at % width - 1;
    free(cells);
    return partners;
}
