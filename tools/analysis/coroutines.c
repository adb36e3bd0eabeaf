#include "analysis/coroutines.h"

#include <stdatomic.h>
#include <string.h>

#include "base/search.h"

struct coroutine {
    uint32_t process, thread, function;
    _Atomic uint32_t ending; /* CALL_UNFINISHED, if a slice was */
    uint64_t address, start_ns, id;
    _Atomic uint64_t end_ns, present_ns, wall, cpu;
};

struct joiner {
    const struct coroutines *all;
    uint32_t function;
    struct value_reader *values;
    ARRAY(struct coroutine) begun;
    char padding[CACHE_LINE];
};

static bool is_address(const struct trace_key *key)
{
    return strcmp(key->name, "__coroutine") == 0;
}

/* The address is 0 if the piece is no slice. */
static struct coroutine describe(const struct trace *trace, struct value_reader *reader,
                                 const struct call *piece)
{
    struct call_values values = value_reader_get(reader, piece->id);
    for (size_t i = 0; i < values.count; i++)
        if (is_address(&trace->keys.items[values.items[i].key]))
            return (struct coroutine){trace->threads.items[piece->thread].process,
                                      piece->thread,
                                      piece->function,
                                      .address = values.items[i].bits,
                                      .start_ns = piece->start_ns,
                                      .id = piece->id};
    return (struct coroutine){0};
}

static int compare_coroutines(const void *left, const void *right)
{
    const struct coroutine *a = left, *b = right;
    int order = larger_first(b->process, a->process);
    order = order ? order : larger_first(b->address, a->address);
    order = order ? order : larger_first(b->start_ns, a->start_ns);
    return order ? order : larger_first(b->id, a->id);
}

static struct coroutine *owner_of(const struct coroutines *all, struct value_reader *values,
                                  const struct call *piece)
{
    struct coroutine slice = describe(all->trace, values, piece);
    slice.id++; /* a first slice is its own */
    size_t after =
        search_before(&slice, all->calls.items, all->calls.count, sizeof slice, compare_coroutines);
    struct coroutine *owner = after ? &all->calls.items[after - 1] : NULL;
    return owner && owner->process == slice.process && owner->address == slice.address &&
                   owner->function == slice.function
               ? owner
               : NULL;
}

uint64_t coroutines_id(const struct coroutines *coroutines, struct value_reader *values,
                       const struct call *piece)
{
    const struct coroutine *owner = owner_of(coroutines, values, piece);
    return owner ? owner->id : 0;
}

/* GCC's first slice lies in the call that makes the frame, and an awaiter may resume at once. */
bool coroutines_is_nested(const struct coroutines *coroutines, struct value_reader *values,
                          const struct call *piece)
{
    enum { FURTHEST = 16 };
    const struct call *outer = piece->flags & CALL_RECURSIVE ? piece->caller : NULL;
    for (; outer && piece->depth - outer->depth <= FURTHEST; outer = outer->caller)
        if (outer->function == piece->function &&
            owner_of(coroutines, values, outer) == owner_of(coroutines, values, piece))
            return true;
    return false;
}

static void note_start(void *context, struct call *piece)
{
    struct joiner *joiner = context;
    if (!(piece->flags & CALL_COUNTS) ||
        (joiner->function != NO_FUNCTION && piece->function != joiner->function))
        return;
    struct coroutine call = describe(joiner->all->trace, joiner->values, piece);
    if (call.address)
        *ARRAY_ADD(joiner->begun) = call;
}

static void add_slice(void *context, struct call *piece)
{
    struct joiner *joiner = context;
    if (!joiner->all->functions[piece->function])
        return;
    struct coroutine *owner = owner_of(joiner->all, joiner->values, piece);
    if (!owner || coroutines_is_nested(joiner->all, joiner->values, piece))
        return;
    owner->wall += piece->inclusive.wall;
    owner->cpu += piece->inclusive.cpu;
    owner->present_ns += piece->end_ns - piece->start_ns;
    owner->ending |= piece->flags & CALL_UNFINISHED;
    for (uint64_t end = owner->end_ns;
         end < piece->end_ns && !atomic_compare_exchange_weak(&owner->end_ns, &end, piece->end_ns);)
        continue;
}

struct coroutines coroutines_join(const struct selection *selection, uint32_t function)
{
    struct trace *trace = selection->trace;
    struct coroutines all = {.trace = trace};
    bool has_any = false;
    for (size_t i = 0; i < trace->keys.count; i++)
        has_any |= is_address(&trace->keys.items[i]);
    if (!has_any)
        return all;

    size_t workers = selection_workers(selection);
    struct joiner *joiners = memory_new(workers, sizeof *joiners);
    for (size_t w = 0; w < workers; w++)
        joiners[w] = (struct joiner){&all, function, .values = value_reader_open(trace)};
    selection_replay_parallel(selection, &(struct replay_consumer){NULL, note_start}, joiners,
                              sizeof *joiners, workers);
    for (size_t w = 0; w < workers; w++) {
        for (size_t i = 0; i < joiners[w].begun.count; i++)
            *ARRAY_ADD(all.calls) = joiners[w].begun.items[i];
        free(joiners[w].begun.items);
    }
    if (all.calls.count) {
        qsort(all.calls.items, all.calls.count, sizeof *all.calls.items, compare_coroutines);
        all.functions = memory_new(trace->functions.count, sizeof *all.functions);
        for (size_t i = 0; i < all.calls.count; i++)
            all.functions[all.calls.items[i].function] = true;
        selection_replay_parallel(selection, &(struct replay_consumer){NULL, add_slice}, joiners,
                                  sizeof *joiners, workers);
    }
    for (size_t w = 0; w < workers; w++)
        value_reader_close(joiners[w].values);
    free(joiners);
    return all;
}

struct call coroutines_whole(const struct coroutines *coroutines, size_t index)
{
    const struct coroutine *call = &coroutines->calls.items[index];
    uint64_t span = MAX(call->end_ns, call->start_ns) - call->start_ns;
    return (struct call){.function = call->function,
                         .thread = call->thread,
                         .flags = CALL_WHOLE | CALL_RESUMED | call->ending,
                         .id = call->id,
                         .end_ns = call->end_ns,
                         .whole = {call->wall, call->cpu},
                         .whole_start_ns = call->start_ns,
                         .away_ns = span - MIN(call->present_ns, span)};
}

void coroutines_free(struct coroutines *coroutines)
{
    free(coroutines->calls.items);
    free(coroutines->functions);
}
