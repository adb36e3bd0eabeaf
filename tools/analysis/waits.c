#include "analysis/waits.h"

#include <string.h>
#include <xxhash.h>

#include "base/map.h"
#include "base/text.h"

struct finder {
    const struct selection *selection;
    const uint64_t *only_under; /* a call's id, or NULL */
    struct value_reader *values;
    struct waits waits;
    struct map by_hash; /* 1 + the index of a row */
    char padding[CACHE_LINE];
};

/* It has no source, and is filed under its library. */
static bool is_library_function(const struct trace_function *function)
{
    return function->kind == FUNCTION_NATIVE && !function->line &&
           strcmp(function->file, text_base_name(function->module)) == 0;
}

static void add(struct finder *finder, const struct wait_row *more)
{
    const char *seen = more->seen ? more->seen : "";
    uint64_t hash = XXH3_64bits_withSeed(seen, strlen(seen),
                                         (uint64_t)more->function << 32 | more->library_call);
    finder->waits.ns += more->ns;
    for (uint64_t found; (found = map_get(&finder->by_hash, hash)); hash++) {
        struct wait_row *row = &finder->waits.rows.items[found - 1];
        if (row->function == more->function && row->library_call == more->library_call &&
            strcmp(row->seen ? row->seen : "", seen) == 0) {
            row->calls += more->calls;
            row->ns += more->ns;
            return;
        }
    }
    struct wait_row *row = ARRAY_ADD(finder->waits.rows);
    *row = *more;
    row->seen = *seen ? memory_text(seen, strlen(seen)) : NULL;
    map_put(&finder->by_hash, hash, finder->waits.rows.count);
}

static void enter(void *context, struct call *call)
{
    const struct finder *finder = context;
    call->user = (call->caller && call->caller->user) ||
                 (call->id == *finder->only_under && !(call->flags & CALL_ESTIMATED));
}

static void leave(void *context, struct call *call)
{
    struct finder *finder = context;
    if (call->exclusive.wall <= call->exclusive.cpu || (finder->only_under && !call->user))
        return;
    const struct selection *selection = finder->selection;
    bool is_library =
        call->caller && is_library_function(&selection->trace->functions.items[call->function]);
    struct wait_row row = {
        .function = is_library ? call->caller->function : call->function,
        .library_call = is_library ? call->function : NO_FUNCTION,
        .seen = call->id ? (char *)value_reader_get(finder->values, call->id).wait : NULL,
        .calls = 1,
        .ns = call->exclusive.wall - call->exclusive.cpu,
    };
    if (finder->only_under || selection->shown[call->function] || selection->shown[row.function])
        add(finder, &row);
}

static int compare_rows(const void *left, const void *right)
{
    const struct wait_row *a = left, *b = right;
    return a->ns != b->ns               ? larger_first(a->ns, b->ns)
           : a->function != b->function ? larger_first(b->function, a->function)
                                        : larger_first(b->library_call, a->library_call);
}

static struct waits find(const struct selection *selection, const uint64_t *only_under)
{
    size_t count = selection_workers(selection);
    struct finder *finders = memory_new(count, sizeof *finders);
    for (size_t i = 0; i < count; i++)
        finders[i] = (struct finder){
            selection, only_under,
            .values = selection->trace->has_waits ? value_reader_open(selection->trace) : NULL};
    selection_replay_parallel(selection,
                              &(struct replay_consumer){only_under ? enter : NULL, leave}, finders,
                              sizeof *finders, count);
    for (struct finder *other = finders + 1; other < finders + count; other++) {
        for (size_t i = 0; i < other->waits.rows.count; i++)
            add(finders, &other->waits.rows.items[i]);
        waits_free(&other->waits);
    }
    for (size_t i = 0; i < count; i++) {
        value_reader_close(finders[i].values);
        map_free(&finders[i].by_hash);
    }
    struct waits waits = finders->waits;
    free(finders);
    qsort(ARRAY_RESERVE(waits.rows, 1), waits.rows.count, sizeof *waits.rows.items, compare_rows);
    return waits;
}

struct waits waits_find(const struct selection *selection)
{
    return find(selection, NULL);
}

struct waits waits_find_in_call(const struct selection *selection, uint64_t id, uint64_t start_ns,
                                uint64_t end_ns)
{
    struct selection narrow = *selection;
    narrow.options.from_ns = MAX(start_ns, selection->options.from_ns);
    narrow.options.to_ns = MIN(end_ns + 1, selection_end_ns(selection) + 1);
    narrow.options.progress = NULL;
    return find(&narrow, &id);
}

void waits_free(struct waits *waits)
{
    for (size_t i = 0; i < waits->rows.count; i++)
        free(waits->rows.items[i].seen);
    free(waits->rows.items);
}
