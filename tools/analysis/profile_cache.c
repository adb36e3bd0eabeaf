#include "analysis/profile_cache.h"

#include "analysis/cache.h"

struct profile profile_cached(const struct selection *selection, enum profile_grouping grouping)
{
    char *what = memory_format("profile %d", grouping);
    struct cache cache = cache_open(selection, what);
    free(what);
    struct profile profile = {0};
    if (!cache_begin_reading(&cache)) {
        profile = profile_build(selection, grouping);
        cache_begin_writing(&cache);
    }
    cache_move(&cache, &profile, sizeof profile);
    CACHE_ARRAY(&cache, profile.rows);
    CACHE_ARRAY(&cache, profile.groups);
    for (size_t i = 0; i < profile.rows.count; i++) {
        struct histogram *durations = &profile.rows.items[i].durations;
        durations->slots = cache_move_items(
            &cache, durations->slots, durations->buckets ? durations->buckets : durations->count,
            sizeof *durations->slots);
    }
    cache_close(&cache);
    return profile;
}
