/* An entry is its key, what was moved, and a hash of both. Its name comes from the paths and the
 * selection, so a new recording's entry replaces the old one's. */
#include "analysis/cache.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "analysis/cache_place.h"
#include "analysis/where.h"

/* Fewer calls are replayed about as fast as their files are hashed. */
enum { MIN_CALLS = 5000000 };
enum { MAX_ENTRIES = 200, MAX_FOLDER_SIZE = 1 << 30, CHUNK = 1 << 18 };
#define SUFFIX ".summary"

static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, data ? size : 0, hash + 1);
}

/* Mixes in the next `size` bytes. False if there are fewer. */
static bool mix_stream(uint64_t *hash, FILE *stream, uint64_t size)
{
    char *chunk = memory_new(CHUNK, 1);
    for (size_t got; size && (got = fread(chunk, 1, MIN(size, CHUNK), stream)) > 0; size -= got)
        *hash = mix(*hash, chunk, got);
    free(chunk);
    return !size;
}

static bool mix_file(uint64_t *hash, const char *path)
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    bool is_read = stream && mix_stream(hash, stream, (uint64_t)status.st_size);
    if (stream)
        fclose(stream);
    return is_read;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return mix(hash, text, strlen(text));
}

/* Flags that are all set count as none, so that the hash does not depend on how many there are. */
static uint64_t mix_flags(uint64_t hash, const bool *flags, size_t count)
{
    return mix(hash, flags && memchr(flags, false, count) ? flags : NULL, count);
}

static uint64_t hash_selection(const struct selection *selection, const char *what)
{
    const struct trace *trace = selection->trace;
    const struct replay_options *options = &selection->options;
    const uint64_t numbers[] = {selection->time,
                                selection->call_time,
                                options->timed_only,
                                selection->min_duration_ns,
                                selection->depth_under,
                                selection->under != NULL,
                                options->max_depth,
                                options->from_ns,
                                options->to_ns,
                                options->raw,
                                where_hash(selection->where)};
    uint64_t hash = mix(mix_text(0, what), numbers, sizeof numbers);
    hash = mix_flags(hash, selection->shown, trace->functions.count);
    hash = mix_flags(hash, selection->under, trace->functions.count);
    hash = mix_flags(hash, options->functions, trace->functions.count);
    return mix_flags(hash, options->threads, trace->threads.count);
}

/* FTRACE_CACHE names another folder, or with an empty value none. */
static char *find_folder(void)
{
    const char *chosen = getenv("FTRACE_CACHE");
    char *home = chosen ? NULL : cache_place_home();
    char *folder = chosen ? memory_format("%s", chosen)
                   : home ? memory_format("%s/ftrace", home)
                          : NULL;
    free(home);
    if (folder && *folder && cache_place_prepare(folder))
        return folder;
    free(folder);
    return NULL;
}

static uint64_t timed_calls(const struct trace *trace)
{
    uint64_t calls = trace->calls;
    for (size_t t = 0; t < trace->threads.count; t++)
        for (size_t i = 0; i < trace->threads.items[t].counts.count; i++)
            calls -= MIN(calls, trace->threads.items[t].counts.items[i].calls);
    return calls;
}

struct cache cache_open(const struct selection *selection, const char *what)
{
    const struct trace *trace = selection->trace;
    struct cache cache = {.trace = trace};
    /* A window is quick to replay, and seldom asked for twice. */
    if (timed_calls(trace) < MIN_CALLS || !trace->complete || selection->options.from_ns ||
        selection->options.to_ns || !(cache.folder = find_folder()))
        return cache;
    uint64_t name = hash_selection(selection, what);
    /* These tie the files, as they are now, to what was opened. */
    const uint64_t opened[] = {trace->calls, trace->duration_ns, trace->functions.count,
                               trace->threads.count};
    cache.key = mix(name, opened, sizeof opened);
    bool is_known = mix_file(&cache.key, cache_place_program());
    for (size_t i = 0; i < trace->files.count; i++) {
        is_known = is_known && mix_file(&cache.key, trace->files.items[i].path);
        name = mix_text(name, trace->files.items[i].path);
    }
    char here[PATH_MAX];
    if (getcwd(here, sizeof here))
        name = mix_text(name, here);
    if (is_known)
        cache.path = memory_format("%s/%016" PRIx64 SUFFIX, cache.folder, name);
    return cache;
}

static bool is_sound(FILE *file, uint64_t key)
{
    struct stat status;
    uint64_t stored, hash = 0;
    return fstat(fileno(file), &status) == 0 && (uint64_t)status.st_size >= 2 * sizeof stored &&
           fread(&stored, sizeof stored, 1, file) == 1 && stored == key &&
           fseek(file, 0, SEEK_SET) == 0 &&
           mix_stream(&hash, file, (uint64_t)status.st_size - sizeof stored) &&
           fread(&stored, sizeof stored, 1, file) == 1 && stored == hash &&
           fseek(file, sizeof key, SEEK_SET) == 0;
}

bool cache_begin_reading(struct cache *cache)
{
    cache->file = cache->path ? fopen(cache->path, "rb") : NULL;
    if (cache->file && !is_sound(cache->file, cache->key)) {
        fclose(cache->file);
        cache->file = NULL;
    }
    return cache->file != NULL;
}

void cache_begin_writing(struct cache *cache)
{
    if (!cache->path || !cache->trace->complete)
        return;
    cache->temporary = memory_format("%s.%d" SUFFIX, cache->path, (int)getpid());
    cache->file = fopen(cache->temporary, "w+b");
    cache_move(cache, &cache->key, sizeof cache->key);
}

void cache_move(struct cache *cache, void *data, size_t size)
{
    if (!cache->file || !size)
        return;
    if (cache->temporary)
        fwrite(data, size, 1, cache->file);
    else if (fread(data, size, 1, cache->file) != 1)
        abort(); /* it was read to its end a moment ago, and entries are replaced, not changed */
}

void *cache_move_items(struct cache *cache, void *items, size_t count, size_t size)
{
    if (cache->file && !cache->temporary)
        items = memory_new(count, size);
    cache_move(cache, items, count * size);
    return items;
}

struct entry {
    char *path;
    uint64_t size, time;
};

static int compare_ages(const void *left, const void *right)
{
    return larger_first(((const struct entry *)left)->time, ((const struct entry *)right)->time);
}

static void remove_oldest(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    ARRAY(struct entry) entries = {0};
    ARRAY_RESERVE(entries, 1);
    for (const struct dirent *item; (item = readdir(listing));) {
        char *path = memory_format("%s/%s", folder, item->d_name);
        struct stat status;
        size_t digits = strspn(item->d_name, "0123456789abcdef");
        if (digits == 16 && strncmp(item->d_name + digits, SUFFIX, strlen(SUFFIX)) == 0 &&
            stat(path, &status) == 0)
            *ARRAY_ADD(entries) = (struct entry){path, status.st_size, status.st_mtime};
        else
            free(path);
    }
    closedir(listing);
    qsort(entries.items, entries.count, sizeof *entries.items, compare_ages);
    uint64_t size = 0;
    for (size_t i = 0; i < entries.count; i++) {
        if ((size += entries.items[i].size) > MAX_FOLDER_SIZE || i >= MAX_ENTRIES)
            remove(entries.items[i].path);
        free(entries.items[i].path);
    }
    free(entries.items);
}

static void publish(struct cache *cache)
{
    FILE *file = cache->file;
    uint64_t hash = 0, size = (uint64_t)ftello(file);
    bool is_whole = fflush(file) == 0 && !ferror(file) && fseek(file, 0, SEEK_SET) == 0 &&
                    mix_stream(&hash, file, size) && fseek(file, 0, SEEK_END) == 0 &&
                    fwrite(&hash, sizeof hash, 1, file) == 1;
    is_whole &= fclose(file) == 0;
    remove(cache->path); /* Windows renames over no file */
    if (!is_whole || rename(cache->temporary, cache->path) != 0)
        remove(cache->temporary);
    remove_oldest(cache->folder);
}

void cache_close(struct cache *cache)
{
    if (cache->file && cache->temporary)
        publish(cache);
    else if (cache->file)
        fclose(cache->file);
    free(cache->folder);
    free(cache->path);
    free(cache->temporary);
}
