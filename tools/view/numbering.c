#include "view/numbering.h"

#include "base/search.h"

bool numbering_is_possible(const struct selection *selection)
{
    return !selection->options.from_ns && !selection->options.max_depth &&
           !selection_picks_calls(selection) && !selection->min_duration_ns;
}

struct numbering numbering_begin(size_t functions)
{
    return (struct numbering){.number = UINT64_MAX,
                              .seen = memory_new(functions, sizeof(uint32_t))};
}

static void end_stretch(struct numbering *numbering)
{
    for (; numbering->first < numbering->stretches.count; numbering->first++) {
        struct stretch *entry = &numbering->stretches.items[numbering->first];
        if (entry->function != NO_FUNCTION) {
            entry->value = numbering->seen[entry->function];
            numbering->seen[entry->function] = 0;
        }
    }
}

void numbering_note(struct numbering *numbering, const struct call *call)
{
    uint64_t number = call->id >> STRETCH_BITS;
    if (number != numbering->number) {
        end_stretch(numbering);
        numbering->number = number;
        *ARRAY_ADD(numbering->stretches) =
            (struct stretch){call->thread, NO_FUNCTION, number, call->start_ns};
    }
    *ARRAY_ADD(numbering->stretches) = (struct stretch){call->thread, call->function, number, 0};
}

void numbering_gather(struct stretches *into, struct numbering *numbering)
{
    end_stretch(numbering);
    for (size_t i = 0; i < numbering->stretches.count; i++)
        *ARRAY_ADD(*into) = numbering->stretches.items[i];
    free(numbering->stretches.items);
    free(numbering->seen);
}

static int compare_lists(const struct stretch *a, const struct stretch *b)
{
    int order = larger_first(b->thread, a->thread);
    return order ? order : larger_first(b->function, a->function);
}

static int compare_numbers(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    int order = compare_lists(a, b);
    return order ? order : larger_first(b->number, a->number);
}

static int compare_values(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    int order = compare_lists(a, b);
    return order ? order : larger_first(b->value, a->value);
}

void numbering_finish(struct stretches *stretches)
{
    ARRAY_RESERVE(*stretches, 1);
    struct stretch *items = stretches->items;
    qsort(items, stretches->count, sizeof *items, compare_numbers);
    uint64_t before = 0;
    for (size_t i = 0; i < stretches->count; i++) {
        if (i && compare_lists(&items[i - 1], &items[i]) != 0)
            before = 0;
        if (items[i].function != NO_FUNCTION) {
            uint64_t calls = items[i].value;
            items[i].value = before;
            before += calls;
        }
    }
}

static uint64_t ordinal_of(const struct stretches *stretches, uint32_t thread,
                           const struct span *span)
{
    struct stretch key = {thread, span->function, span->id >> STRETCH_BITS, 0};
    const struct stretch *found =
        stretches->count
            ? bsearch(&key, stretches->items, stretches->count, sizeof key, compare_numbers)
            : NULL;
    return found ? found->value + span->ordinal : 0;
}

void numbering_apply(const struct stretches *stretches, struct timeline *timeline)
{
    for (uint32_t thread = 0; thread < timeline->thread_count; thread++) {
        for (size_t depth = 0; depth < timeline->threads[thread].count; depth++) {
            const span_lane *lane = &timeline->threads[thread].items[depth];
            for (size_t i = 0; i < lane->count; i++)
                if (lane->items[i].ordinal)
                    lane->items[i].ordinal = ordinal_of(stretches, thread, &lane->items[i]);
        }
    }
}

uint64_t numbering_start_ns(const struct stretches *stretches, uint32_t thread, uint64_t ns)
{
    struct stretch key = {thread, NO_FUNCTION, 0, ns};
    size_t at = search_before(&key, stretches->items, stretches->count, sizeof key, compare_values);
    return at && compare_lists(&stretches->items[at - 1], &key) == 0
               ? stretches->items[at - 1].value
               : ns;
}
