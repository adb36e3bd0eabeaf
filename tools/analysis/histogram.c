#include "analysis/histogram.h"

#include <string.h>

#include "base/memory.h"

enum { KEPT_VALUES = 128 }; /* a power of two */

static uint64_t bucket_middle(uint32_t bucket)
{
    uint32_t shift = MAX(bucket >> HISTOGRAM_STEP_BITS, 1) - 1;
    uint64_t start = (uint64_t)(bucket - (shift << HISTOGRAM_STEP_BITS)) << shift;
    return start + ((uint64_t)1 << shift) / 2;
}

static void widen_range(struct histogram *histogram, uint64_t min, uint64_t max)
{
    histogram->min = histogram->count ? MIN(histogram->min, min) : min;
    histogram->max = MAX(histogram->max, max);
}

/* Makes the slots buckets, if they are not yet, that reach from `min` to `max`. It must hold a
 * value. */
static void fit_buckets(struct histogram *histogram)
{
    uint32_t first = histogram_bucket(histogram->min);
    uint32_t buckets = histogram_bucket(histogram->max) - first + 1;
    if (buckets == histogram->buckets)
        return;
    uint64_t *slots = memory_new(buckets, sizeof *slots);
    if (histogram->buckets) {
        memcpy(slots + (histogram->first - first), histogram->slots,
               histogram->buckets * sizeof *slots);
    } else {
        histogram->pending = histogram_bucket(histogram->slots[0]);
        for (uint64_t i = 1; i < histogram->count; i++)
            slots[histogram_bucket(histogram->slots[i]) - first]++;
    }
    free(histogram->slots);
    histogram->slots = slots;
    histogram->first = first;
    histogram->buckets = buckets;
}

void histogram_add_slowly(struct histogram *histogram, uint64_t value)
{
    widen_range(histogram, value, value);
    uint64_t at = histogram->count;
    if (histogram->buckets || at == KEPT_VALUES) {
        fit_buckets(histogram);
        histogram->slots[histogram_bucket(value) - histogram->first]++;
    } else {
        if (!(at & (at - 1)))
            histogram->slots = memory_resize(histogram->slots, MAX(2 * at, 1), sizeof value);
        for (; at && histogram->slots[at - 1] > value; at--)
            histogram->slots[at] = histogram->slots[at - 1];
        histogram->slots[at] = value;
    }
    histogram->count++;
}

static uint64_t count_in(const struct histogram *histogram, uint32_t slot)
{
    return histogram->slots[slot] + (histogram->first + slot == histogram->pending);
}

void histogram_merge(struct histogram *into, struct histogram *from)
{
    if (!into->count) {
        *into = *from;
        from->slots = NULL;
    } else if (from->buckets) {
        widen_range(into, from->min, from->max);
        fit_buckets(into);
        for (uint32_t i = 0; i < from->buckets; i++)
            into->slots[from->first - into->first + i] += count_in(from, i);
        into->count += from->count;
    } else {
        for (uint64_t i = 0; i < from->count; i++)
            histogram_add(into, from->slots[i]);
    }
    histogram_free(from);
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
    if (!histogram->count)
        return 0;
    uint64_t rank = MAX((histogram->count * percent + 99) / 100, 1);
    if (!histogram->buckets)
        return histogram->slots[rank - 1];
    uint32_t at = 0;
    for (; rank > count_in(histogram, at); at++)
        rank -= count_in(histogram, at);
    uint64_t middle = bucket_middle(histogram->first + at);
    return MIN(MAX(middle, histogram->min), histogram->max);
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->slots);
    *histogram = (struct histogram){0};
}
