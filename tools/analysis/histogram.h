/* The spread of a function's durations, in bounded memory. The first few are kept as they are.
 * After that there are 32 buckets to each doubling, so a quantile is right to 1.6%. */
#ifndef FTRACE_ANALYSIS_HISTOGRAM_H
#define FTRACE_ANALYSIS_HISTOGRAM_H

#include <stdint.h>

enum { HISTOGRAM_STEP_BITS = 5 };

/* Zero is empty. */
struct histogram {
    uint64_t count, min, max;
    uint64_t *slots; /* `count` values while `buckets` is 0; then counts, from bucket `first` on */
    uint32_t first, buckets;
    /* The bucket of the newest value, which its slot does not count yet. A store whose address
     * depends on a duration just computed would hold up the loads that follow it. */
    uint32_t pending;
};

static inline uint32_t histogram_bucket(uint64_t value)
{
    uint32_t shift = 63 - HISTOGRAM_STEP_BITS - __builtin_clzll(value | 1 << HISTOGRAM_STEP_BITS);
    return (shift << HISTOGRAM_STEP_BITS) + (uint32_t)(value >> shift);
}

void histogram_add_slowly(struct histogram *histogram, uint64_t value);

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
    if (histogram->buckets && value >= histogram->min && value <= histogram->max) {
        histogram->slots[histogram->pending - histogram->first]++;
        histogram->pending = histogram_bucket(value);
        histogram->count++;
    } else {
        histogram_add_slowly(histogram, value);
    }
}

/* Adds `from` to `into`, and frees it. */
void histogram_merge(struct histogram *into, struct histogram *from);
/* The least value that `percent` of all values do not exceed. 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);
void histogram_free(struct histogram *histogram);

#endif
