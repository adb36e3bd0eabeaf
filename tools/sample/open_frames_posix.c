#include "sample/open_frames.h"

#include "sample/source/mapped.h"
#include "sample/stack.h"

struct open_frames {
    struct modules modules;
    struct map spaces; /* by pid */
    struct machine_stack stack;
    struct frame_tops tops;
};

struct open_frames *open_frames_new(const char *runtime, struct writer *writer)
{
    struct open_frames *finder = memory_new(1, sizeof *finder);
    finder->modules = (struct modules){runtime, writer, .by_sites = true};
    return finder;
}

static void free_space(void *value)
{
    struct address_space *space = value;
    if (!space)
        return;
    ranges_free(&space->mappings);
    ranges_free(&space->stubs);
    free(space);
}

void open_frames_forget(struct open_frames *finder, uint32_t pid)
{
    free_space((void *)(uintptr_t)map_remove(&finder->spaces, pid));
}

static void add_code(struct open_frames *finder, struct address_space *space, uint32_t tid,
                     const struct mapping *code, bool is_first)
{
    char *file = mapped_source(tid, code->path, code->start);
    struct module *module = modules_add(&finder->modules, code->path, file);
    free(file);
    struct range range = {code->start, code->end, code->start - code->offset, .module = module};
    ranges_put(&space->mappings, &range);
    if (!*code->path && !code->is_writable)
        ranges_put(&space->stubs, &range);
    /* Every stack has these, and threads would wait for us if they were read later. */
    if (module && (is_first || module_may_serve_runtime(module)))
        modules_find(&finder->modules, module, code->offset);
}

void open_frames_meet(struct open_frames *finder, uint32_t pid, uint32_t tid)
{
    struct mappings mappings = mapped_list(tid);
    if (!mappings.count)
        return;
    open_frames_forget(finder, pid);
    struct address_space *space = memory_new(1, sizeof *space);
    map_put(&finder->spaces, pid, (uintptr_t)space);
    for (size_t i = 0, files = 0; i < mappings.count; i++) {
        const struct mapping *mapping = &mappings.items[i];
        if (mapping->is_code)
            add_code(finder, space, tid, mapping, *mapping->path && !files++);
    }
    mapped_free(&mappings);
}

bool open_frames_find(struct open_frames *finder, uint32_t pid, const struct thread_state *state,
                      struct continued_frames *found)
{
    if (!map_get(&finder->spaces, pid))
        open_frames_meet(finder, pid, pid);
    const struct address_space *space = (void *)(uintptr_t)map_get(&finder->spaces, pid);
    found->count = 0;
    if (!space)
        return false;
    struct machine_stack *stack = &finder->stack;
    stack_walk(stack, &finder->tops, state, space, &finder->modules);
    const struct machine_frame *frames = stack->frames.items;
    const struct function_table *table = writer_functions(finder->modules.writer);
    for (size_t at = stack->frames.count; at--;) {
        const struct spot *spot = frames[at].spot;
        /* Its hook may be the entry's, which is still to be logged. */
        bool is_unsure =
            spot && spot->is_rough && at && frames[at - 1].spot && frames[at - 1].spot->is_runtime;
        for (size_t i = 0; spot && i + is_unsure < spot->count; i++) {
            const struct trace_function *function = &table->functions.items[spot->functions[i]];
            if (function->kind == FUNCTION_NATIVE && !function->excluded)
                *ARRAY_ADD(*found) = (struct continued_frame){
                    spot->functions[i], finder->tops.items[at] - sizeof(uint64_t)};
        }
    }
    return !stack->is_cut;
}

void open_frames_free(struct open_frames *finder)
{
    map_free_with(&finder->spaces, free_space);
    modules_free(&finder->modules);
    free(finder->stack.frames.items);
    free(finder->tops.items);
    free(finder);
}
