#include "view/extras.h"

#include <string.h>

#include "analysis/tracks.h"
#include "analysis/value_text.h"
#include "base/text.h"

enum { URGENT_CALLS = 4000000, VALUE_COLUMNS = 256, TEXT_BYTES = 32 << 20 };
enum { MAX_TRACKS = 64, POINT_BYTES = 12 };

struct entry {
    const struct span *span;
    size_t place; /* among all spans */
    char *text;   /* NULL if it has no values */
};

typedef ARRAY(struct entry) entries;

static int compare_ids(const void *left, const void *right)
{
    return larger_first(((const struct entry *)right)->span->id,
                        ((const struct entry *)left)->span->id);
}

static int compare_places(const void *left, const void *right)
{
    return larger_first(((const struct entry *)right)->place, ((const struct entry *)left)->place);
}

static int compare_worth(const void *left, const void *right)
{
    const struct span *a = ((const struct entry *)left)->span;
    const struct span *b = ((const struct entry *)right)->span;
    int order = larger_first(a->flags & SPAN_KEPT, b->flags & SPAN_KEPT);
    order = order ? order : larger_first(span_longest_ns(a), span_longest_ns(b));
    return order ? order : compare_places(left, right);
}

static void add_field(struct bytes *to, const char *text)
{
    char *printable = text_printable(text);
    if (strlen(printable) > VALUE_COLUMNS)
        text_shorten(printable, VALUE_COLUMNS);
    bytes_add(to, printable, strlen(printable));
    bytes_add(to, "\t", 1);
    free(printable);
}

/* The result, which may be empty, and then each name and value, with tabs between them. */
static char *spell(const struct trace *trace, struct call_values values)
{
    struct bytes all = {0}, one = {0};
    if (values.result)
        value_add_quoted(&one, trace, values.result);
    add_field(&all, values.result ? (const char *)one.items : "");
    for (size_t i = 0; i < values.count; i++) {
        add_field(&all, trace->keys.items[values.items[i].key].name);
        one.count = 0;
        value_add_quoted(&one, trace, &values.items[i]);
        add_field(&all, (const char *)one.items);
    }
    if (values.wait) {
        add_field(&all, "Waited for");
        add_field(&all, values.wait);
    }
    all.items[all.count - 1] = '\0';
    free(one.items);
    return (char *)all.items;
}

/* Sorts them, the most worth keeping first, and drops those past a size. True if it drops any. */
static bool keep_best(entries *found, size_t size)
{
    qsort(ARRAY_RESERVE(*found, 1), found->count, sizeof *found->items, compare_worth);
    size_t kept = 0, all = found->count;
    for (size_t used = 0; kept < all && (used += strlen(found->items[kept].text)) <= size;)
        kept++;
    while (found->count > kept)
        free(found->items[--found->count].text);
    return kept < all;
}

/* In order of id, each block of values is read once. */
static entries find_values(struct trace *trace, const struct timeline *timeline, bool is_urgent,
                           bool *is_partial)
{
    entries spans = {0}, found = {0};
    uint64_t calls = 0;
    size_t place = 0, size = 0;
    FOR_EACH_LANE(lane, timeline)
    {
        for (size_t i = 0; i < lane->count && (trace->has_values || trace->has_waits);
             i++, place++) {
            calls += lane->items[i].calls;
            if (!(lane->items[i].flags & SPAN_MERGED))
                *ARRAY_ADD(spans) = (struct entry){&lane->items[i], place, NULL};
        }
    }
    qsort(ARRAY_RESERVE(spans, 1), spans.count, sizeof *spans.items, compare_ids);
    bool is_hasty = is_urgent && calls > URGENT_CALLS && trace->has_values;
    *is_partial = is_hasty;
    struct value_reader *reader = value_reader_open(trace);
    for (struct entry *entry = spans.items; entry < spans.items + spans.count; entry++) {
        struct call_values values =
            (is_hasty ? value_reader_get_lasting : value_reader_get)(reader, entry->span->id);
        if (!values.count && !values.result && !values.wait)
            continue;
        entry->text = spell(trace, values);
        *ARRAY_ADD(found) = *entry;
        if ((size += strlen(entry->text)) > 2 * (size_t)TEXT_BYTES)
            *is_partial |= keep_best(&found, size = TEXT_BYTES);
    }
    value_reader_close(reader);
    free(spans.items);
    return found;
}

static struct bytes pack_values(entries *found)
{
    struct bytes packed = {0};
    struct pack_table places = {0};
    qsort(ARRAY_RESERVE(*found, 1), found->count, sizeof *found->items, compare_places);
    for (size_t i = 0; i < found->count; i++)
        PACK_ROW(&places, found->items[i].place - (i ? found->items[i - 1].place : 0));
    pack_table(&packed, &places);
    for (size_t i = 0; i < found->count; i++)
        bytes_add_text(&packed, found->items[i].text);
    return packed;
}

static size_t compressed_size(const struct bytes *packed)
{
    struct bytes copy = {0};
    bytes_add(&copy, packed->items, packed->count);
    pack_compress(&copy);
    free(copy.items);
    return copy.count;
}

static void add_values(struct bytes *to, struct trace *trace, const struct timeline *timeline,
                       size_t room, bool is_urgent)
{
    bool is_partial;
    entries found = find_values(trace, timeline, is_urgent, &is_partial);
    struct bytes packed = pack_values(&found);
    for (size_t size, allowed = packed.count;
         packed.count > room && (size = compressed_size(&packed)) > room;) {
        allowed = (size_t)((double)allowed * 0.8 * (double)room / (double)size);
        is_partial |= keep_best(&found, allowed);
        free(packed.items);
        packed = pack_values(&found);
    }
    bytes_add_number(to, is_partial);
    bytes_add(to, packed.items, packed.count);
    keep_best(&found, 0);
    free(found.items);
    free(packed.items);
}

/* Every reading if that comes to no more than `points`. Sets `is_thinned` if not. */
static counter_tracks find_tracks(const struct selection *selection, size_t points,
                                  bool *is_thinned)
{
    counter_tracks tracks = tracks_find(selection, 1);
    uint64_t readings = 0;
    for (size_t i = 0; i < tracks.count; i++)
        readings += tracks.items[i].readings;
    size_t cells = points / 3 / MAX(MIN(tracks.count, MAX_TRACKS), 1) + 1;
    tracks_free(tracks);
    *is_thinned = readings > points;
    return tracks_find(selection, *is_thinned ? cells : 0);
}

static void add_tracks(struct bytes *to, const struct selection *selection, size_t room)
{
    bool is_thinned;
    counter_tracks tracks = find_tracks(selection, room / POINT_BYTES, &is_thinned);
    const struct counter_track *end = tracks.items + MIN(tracks.count, MAX_TRACKS);
    bytes_add_number(to, is_thinned);
    bytes_add_number(to, tracks.count);
    struct pack_table heads = {0}, times = {0};
    for (const struct counter_track *track = tracks.items; track < end; track++) {
        const struct trace_process *process = &selection->trace->processes.items[track->process];
        const struct counter_point *points = track->points.items;
        PACK_ROW(&heads, track->process, process->pid, track->end_ns, track->points.count);
        for (size_t i = 0; i < track->points.count; i++)
            PACK_ROW(&times, points[i].ns - (i ? points[i - 1].ns : 0));
    }
    pack_table(to, &heads);
    for (const struct counter_track *track = tracks.items; track < end; track++)
        pack_text(to, track->name);
    pack_table(to, &times);
    for (const struct counter_track *track = tracks.items; track < end; track++)
        for (size_t i = 0; i < track->points.count; i++)
            bytes_add(to, &track->points.items[i].value, sizeof(double));
    tracks_free(tracks);
}

struct bytes extras_pack(const struct selection *selection, const struct timeline *timeline,
                         size_t room, bool is_urgent)
{
    struct trace *trace = selection->trace;
    struct bytes extras = {0};
    if (!extras_exist(trace))
        return extras;
    size_t for_tracks = trace->has_counters ? room / 3 : 0;
    add_values(&extras, trace, timeline, room - for_tracks, is_urgent);
    add_tracks(&extras, selection, for_tracks);
    return extras;
}
