#include "replay/alignment.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"
#include "replay/frames.h"

enum {
    GUESTS_PASSED = 256, /* how far down a native frame is sought among guest frames */
    NATIVES_TRIED = 8,   /* how many timed frames in a row a sample may lack */
    START_UP_FRAMES = 3,
};

static bool runs_guests(const struct trace_function *function)
{
    static const char *const names[] = {"_PyEval_EvalFrameDefault",
                                        "rb_vm_exec",
                                        "vm_exec_core",
                                        "luaV_execute",
                                        "lua_pcall",
                                        "lua_pcallk",
                                        "lua_resume"};
    for (size_t i = 0; function->kind == FUNCTION_SAMPLED && i < COUNT_OF(names); i++)
        if (strcmp(function->name, names[i]) == 0)
            return true;
    return false;
}

void alignment_init(struct alignment *alignment, const struct trace *trace)
{
    struct aligned_function *functions = memory_new(trace->functions.count, sizeof *functions);
    for (size_t i = 0; i < trace->functions.count; i++)
        functions[i] = (struct aligned_function){
            .untimed_from_ns = UINT64_MAX, .runs_guests = runs_guests(&trace->functions.items[i])};
    for (size_t f = 0; f < trace->files.count; f++) {
        for (size_t i = 0; i < trace->files.items[f].policies.count; i++) {
            const struct trace_policy *policy = &trace->files.items[f].policies.items[i];
            uint64_t *from_ns = &functions[policy->function].untimed_from_ns;
            if (policy->is_counted)
                *from_ns = MIN(*from_ns, policy->ns);
        }
    }
    for (size_t i = 0; i < trace->functions.count; i++)
        if (function_is_estimated(&trace->functions.items[i]) &&
            functions[i].untimed_from_ns == UINT64_MAX)
            functions[i].untimed_from_ns = 0;
    *alignment = (struct alignment){trace, .functions = functions};
}

void alignment_forget(struct alignment *alignment)
{
    for (size_t i = 0; i < alignment->bridges.capacity; i++) {
        struct bridge *bridge = (void *)(uintptr_t)alignment->bridges.entries[i].value;
        if (bridge)
            free(bridge->functions.items);
        free(bridge);
    }
    map_free(&alignment->bridges);
}

void alignment_free(struct alignment *alignment)
{
    alignment_forget(alignment);
    free(alignment->functions);
}

void alignment_expect(struct alignment *alignment, const struct sample *next)
{
    alignment->next = next;
    alignment->serial++;
    for (size_t i = 0; next && i < next->depth; i++)
        alignment->functions[next->frames[i].function].sample = alignment->serial;
}

static bool is_in_next(const struct alignment *alignment, uint32_t function)
{
    return alignment->functions[function].sample == alignment->serial;
}

bool alignment_is_untimed(const struct alignment *alignment, uint32_t function, uint64_t now_ns)
{
    return alignment->functions[function].untimed_from_ns <= now_ns;
}

static bool is_start_up(const struct trace_function *function)
{
    static const char *const names[] = {"_start",
                                        "__libc_start_main",
                                        "__libc_start_main_impl",
                                        "__libc_start_call_main",
                                        "clone",
                                        "clone3",
                                        "__clone",
                                        "__clone3",
                                        "start_thread"};
    if (function->kind != FUNCTION_SAMPLED)
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(function->name, names[i]) == 0)
            return true;
    return strncmp(text_base_name(function->module), "libc.so", strlen("libc.so")) == 0;
}

/* Passes the C library's frames outside `main` or a thread's function. Those stay the roots, as
 * they are without samples. */
static size_t first_of_program(const struct alignment *alignment)
{
    const struct sample *sample = alignment->next;
    size_t first = 0;
    while (!sample->is_cut && first < START_UP_FRAMES && first + 1 < sample->depth &&
           is_start_up(&alignment->trace->functions.items[sample->frames[first].function]))
        first++;
    return first;
}

/* A guest frame stands for the interpreter that runs it, and for all that led there. So those are
 * passed, among the sample's frames from `first` up to `end`. */
static size_t first_within_guest(const struct alignment *alignment, size_t first, size_t end)
{
    for (size_t at = end; at > first; at--)
        if (alignment->functions[alignment->next->frames[at - 1].function].runs_guests)
            return at;
    return first;
}

/* The nearest frame that is no guest's, from `index` down; 0 if there is none. */
static size_t native_from(const struct player *player, size_t index)
{
    for (size_t passed = 0; index && passed < GUESTS_PASSED; passed++, index--)
        if (player->trace->functions.items[player->frames[index].call.function].kind !=
            FUNCTION_GUEST)
            return index;
    return 0;
}

/* With the sampled clock, events cannot say what was open at a moment, and the sample must. */
static size_t place_by_sample(const struct alignment *alignment, const struct player *player,
                              uint32_t *owner)
{
    const struct sample *sample = alignment->next;
    size_t first = sample->depth;
    while (first &&
           alignment_is_untimed(alignment, sample->frames[first - 1].function, player->now_ns))
        first--;
    if (!first)
        return first_of_program(alignment);
    size_t top = frames_top_timed(player);
    if (native_from(player, top) == top)
        *owner = sample->frames[first - 1].function;
    return first;
}

size_t alignment_place(const struct alignment *alignment, const struct player *player,
                       uint32_t *owner)
{
    const struct sample *sample = alignment->next;
    assert(sample && sample->depth);
    size_t top = frames_top_timed(player), anchor = native_from(player, top);
    *owner = player->frames[top].call.function;
    if (player->has_sampled_clock)
        return place_by_sample(alignment, player, owner);
    for (size_t tried = 0; anchor && tried < NATIVES_TRIED; tried++) {
        uint32_t function = player->frames[anchor].call.function;
        if (!is_in_next(alignment, function)) {
            anchor = native_from(player, anchor - 1);
            continue;
        }
        size_t first = sample->depth;
        while (sample->frames[first - 1].function != function)
            first--;
        /* The compiler has moved code of one inlined call in among that of another. */
        if (tried && first < sample->depth && !player->frames[anchor].is_estimated &&
            !alignment_is_untimed(alignment, sample->frames[first].function, player->now_ns))
            *owner = function;
        return first;
    }
    size_t first = first_of_program(alignment);
    return native_from(player, top) == top ? first
                                           : first_within_guest(alignment, first, sample->depth);
}

/* Finds the frames from `*first` up to `*end` that lead from the caller to the callee, if the next
 * sample has such. A recursion has several, of which the outermost is the first to be called. */
static bool find_bridge(const struct alignment *alignment, const struct player *player,
                        size_t anchor, uint32_t callee, size_t *first, size_t *end)
{
    const struct sample *sample = alignment->next;
    uint32_t caller = player->frames[anchor].call.function;
    bool is_recursive = player->functions[callee].open, is_found = false;
    size_t start = anchor ? 0 : first_of_program(alignment);
    /* All from `start` to `at` have no events, and what came just before them was the caller. */
    bool is_open = !anchor && !sample->is_cut;
    for (size_t at = start; at < sample->depth && (!is_found || is_recursive); at++) {
        uint32_t function = sample->frames[at].function;
        if (is_open && function == callee) {
            is_found = true;
            *first = start;
            *end = at;
        }
        if (function == caller)
            start = at + 1;
        is_open = function == caller || (is_open && function != callee &&
                                         alignment_is_untimed(alignment, function, player->now_ns));
    }
    return is_found;
}

const struct bridge *alignment_bridge(struct alignment *alignment, const struct player *player,
                                      uint32_t callee)
{
    bool is_expected = is_in_next(alignment, callee);
    if (!is_expected && !alignment->functions[callee].has_bridge)
        return NULL;
    size_t anchor = native_from(player, frames_top_timed(player)), first = 0, end = 0;
    uint64_t key = (uint64_t)player->frames[anchor].call.function << 32 | callee;
    struct bridge *bridge = (void *)(uintptr_t)map_get(&alignment->bridges, key);
    if (!is_expected || (bridge && bridge->sample == alignment->serial))
        return bridge;
    if (!bridge) {
        bridge = memory_new(1, sizeof *bridge);
        map_put(&alignment->bridges, key, (uintptr_t)bridge);
    }
    bridge->sample = alignment->serial;
    if (find_bridge(alignment, player, anchor, callee, &first, &end)) {
        if (anchor != frames_top_timed(player))
            first = first_within_guest(alignment, first, end);
        bridge->functions.count = 0;
        for (size_t at = first; at < end; at++)
            *ARRAY_ADD(bridge->functions) = alignment->next->frames[at].function;
        alignment->functions[callee].has_bridge |= first < end;
    }
    return bridge;
}
