#include "record/counters.h"

bool counters_add_page(struct counters *counters, uint64_t page, const volatile void *chunk)
{
    /* A thread may move its first pages to more room a few times, and the old ones stay. */
    enum { PAGES = EVENT_FUNCTION_LIMIT / COUNTER_PAGE };
    if (page >= PAGES || counters->pages.count >= (size_t)2 * PAGES || !chunk)
        return false;
    *ARRAY_ADD(counters->pages) = (struct counter_page){page * COUNTER_PAGE, chunk, NULL};
    return true;
}

static enum counters_status take_page(struct counter_page *page, struct stream *stream,
                                      id_list *rare, uint64_t rare_calls)
{
    static const uint64_t nothing[COUNTER_PAGE];
    const uint64_t *taken = page->taken ? page->taken : nothing;
    uint64_t calls[COUNTER_PAGE], any = 0;
    for (size_t i = 0; i < COUNTER_PAGE; i++)
        any |= calls[i] = page->chunk->counts[i] - taken[i];
    /* Counters only rise. */
    if (any >> 63 || page->chunk->front_guard != COUNTER_GUARD ||
        page->chunk->back_guard != COUNTER_GUARD)
        return COUNTERS_DAMAGED;
    if (!any)
        return COUNTERS_TAKEN;
    if (!stream_add_counts(stream, page->first_id, calls, COUNTER_PAGE))
        return COUNTERS_LACK_NAMES;
    if (!page->taken)
        page->taken = memory_new(COUNTER_PAGE, sizeof *page->taken);
    for (size_t i = 0; i < COUNTER_PAGE; i++) {
        page->taken[i] += calls[i];
        if (rare && calls[i] && calls[i] <= rare_calls)
            *ARRAY_ADD(*rare) = (uint32_t)(page->first_id + i);
    }
    return COUNTERS_TAKEN;
}

enum counters_status counters_take(struct counters *counters, struct stream *stream, id_list *rare,
                                   uint64_t rare_calls)
{
    enum counters_status worst = COUNTERS_TAKEN;
    for (size_t i = 0; i < counters->pages.count; i++) {
        enum counters_status status =
            take_page(&counters->pages.items[i], stream, rare, rare_calls);
        worst = MAX(worst, status);
    }
    return worst;
}

void counters_free(struct counters *counters)
{
    for (size_t i = 0; i < counters->pages.count; i++)
        free(counters->pages.items[i].taken);
    free(counters->pages.items);
}
