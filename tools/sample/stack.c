#include "sample/stack.h"

enum { STUB_WORDS = 4 }; /* the most that a stub pushes, with the return address */

struct walk {
    const struct address_space *space;
    struct modules *modules;
    struct unwind_cursor cursor;
    size_t in_handler;       /* how many of the innermost frames are within the last signal */
    struct frame_tops *tops; /* or NULL */
};

/* False if no code is there. */
static bool locate(const struct walk *walk, uint64_t address, struct machine_frame *frame)
{
    static const struct spot stub = {.file = "", .is_runtime = true};
    *frame = (struct machine_frame){.address = address};
    const struct range *mapping = ranges_find(&walk->space->mappings, address, address + 1);
    if (mapping && mapping->module) {
        frame->module = mapping->module;
        frame->mapped_tick = mapping->tick;
        frame->spot = modules_find(walk->modules, mapping->module, address - mapping->origin);
    } else if (ranges_find(&walk->space->stubs, address, address + 1)) {
        frame->spot = &stub;
    }
    return mapping || frame->spot;
}

static bool follows_site(const struct walk *walk, uint64_t address)
{
    struct machine_frame caller;
    return locate(walk, address - 1, &caller) && caller.spot && caller.spot->is_site;
}

static bool may_follow_library_call(const struct walk *walk, uint64_t address)
{
    struct machine_frame caller;
    return walk->space->landings.root && locate(walk, address - 1, &caller) && caller.spot &&
           caller.spot->is_traced;
}

/* Takes the nearest return address that passes the test. */
static bool return_if(struct walk *walk, bool (*fits)(const struct walk *walk, uint64_t address))
{
    struct registers *registers = &walk->cursor.registers;
    if (!machine.pushed_by_call) {
        registers->pc = registers->values[machine.return_register];
        return fits(walk, registers->pc);
    }
    uint64_t pointer = registers->values[machine.stack_pointer];
    for (int i = 0; i < STUB_WORDS && unwind_read(walk->cursor.state, pointer, &registers->pc);
         i++) {
        pointer += sizeof registers->pc;
        if (fits(walk, registers->pc)) {
            registers->values[machine.stack_pointer] = pointer;
            return true;
        }
    }
    return false;
}

/* A stub has no unwind table, but only a site calls it. Any traced code may call a wrapper. */
static enum unwind_step leave_stub(struct walk *walk)
{
    walk->cursor.is_at_return = true;
    return return_if(walk, follows_site) || return_if(walk, may_follow_library_call)
               ? UNWIND_STEPPED
               : UNWIND_LOST;
}

/* A landing's unwind table reads the runtime's memory, which a sample lacks. Its frame is empty.
 * The frame inside it, or inside the same call when that is only counted, is the library function.
 */
static void pass_library_call(struct walk *walk, struct machine_stack *stack)
{
    uint64_t *pc = &walk->cursor.registers.pc;
    const struct range *call = ranges_find(&walk->space->landings, *pc, *pc + 1);
    if (call)
        *pc = call->origin;
    else
        call = ranges_find(&walk->space->library_calls, *pc - 1, *pc);
    struct machine_frame *callee = &stack->frames.items[stack->frames.count - 1];
    if (call && callee->spot && !callee->spot->is_runtime && !callee->spot->is_traced)
        callee->called_as = call->function;
}

/* Adds frames, innermost first, and returns whether it reached the outermost. */
static bool walk_out(struct walk *walk, struct machine_stack *stack)
{
    struct unwind_cursor *cursor = &walk->cursor;
    enum unwind_step step = UNWIND_STEPPED;
    while (step == UNWIND_STEPPED && stack->frames.count < SAMPLE_DEPTH_LIMIT) {
        struct machine_frame frame;
        if (cursor->is_at_return && stack->frames.count)
            pass_library_call(walk, stack);
        if (!locate(walk, cursor->registers.pc - cursor->is_at_return, &frame) &&
            stack->frames.count)
            return false;
        step = frame.spot && !frame.module
                   ? leave_stub(walk)
                   : unwind_step(cursor, frame.spot ? frame.spot->rule : NULL);
        /* A signal's trampoline is no call: the handler appears beneath what it interrupted. */
        if (step == UNWIND_STEPPED && !cursor->is_at_return && stack->frames.count)
            walk->in_handler = MIN(walk->in_handler, stack->frames.count);
        else
            *ARRAY_ADD(stack->frames) = frame;
        if (walk->tops && walk->tops->count < stack->frames.count)
            *ARRAY_ADD(*walk->tops) = cursor->registers.values[machine.stack_pointer];
    }
    return step == UNWIND_OUTERMOST;
}

void stack_walk(struct machine_stack *stack, struct frame_tops *tops,
                const struct thread_state *state, const struct address_space *space,
                struct modules *modules)
{
    struct walk walk = {space, modules, {state, state->registers, false}, SIZE_MAX, tops};
    stack->frames.count = tops->count = 0;
    stack->is_cut = !walk_out(&walk, stack);
}

static bool is_runtime(const struct machine_frame *frame)
{
    return frame->spot && frame->spot->is_runtime;
}

/* How many of the innermost frames are the runtime's, or the system's on its behalf. */
static size_t count_runtime_frames(const struct machine_stack *stack, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < MIN(most, stack->frames.count); i++) {
        const struct machine_frame *frame = &stack->frames.items[i];
        if (is_runtime(frame))
            count = i + 1;
        else if (!frame->spot || frame->spot->is_traced || !module_may_serve_runtime(frame->module))
            break;
    }
    return count;
}

void stack_unwind(struct machine_stack *stack, const struct thread_state *state,
                  const struct address_space *space, struct modules *modules)
{
    struct walk walk = {space, modules, {state, state->registers, false}, SIZE_MAX, NULL};
    stack->frames.count = 0;
    stack->is_cut = !walk_out(&walk, stack);
    size_t ours = count_runtime_frames(stack, walk.in_handler), kept = 0;
    struct machine_frame *frames = stack->frames.items;
    stack->is_in_runtime = ours || (frames->spot && frames->spot->is_overhead);
    for (size_t i = ours; i < stack->frames.count; i++)
        if (!is_runtime(&frames[i]))
            frames[kept++] = frames[i];
    stack->frames.count = kept;
    for (size_t i = 0; i < kept / 2; i++) {
        struct machine_frame inner = frames[i];
        frames[i] = frames[kept - 1 - i];
        frames[kept - 1 - i] = inner;
    }
}

static uint32_t generated_code(const struct machine_frame *frame, const struct ranges *generated,
                               struct writer *writer)
{
    const struct range *code = ranges_find(generated, frame->address, frame->address + 1);
    /* A library may be loaded where generated code once was. */
    if (!code || (frame->spot && code->tick < frame->mapped_tick))
        return CODE_UNKNOWN;
    return code_add(writer, code->name, "[generated code]");
}

static void add_spot(struct source_stack *room, const struct machine_frame *frame)
{
    const struct spot *spot = frame->spot;
    bool is_continued = spot->is_part && room->frames.count &&
                        room->frames.items[room->frames.count - 1].function == spot->functions[0];
    if (frame->called_as)
        *ARRAY_ADD(room->frames) = (struct sample_frame){(uint32_t)frame->called_as - 1};
    for (size_t i = is_continued || frame->called_as; i < spot->count; i++)
        *ARRAY_ADD(room->frames) = (struct sample_frame){spot->functions[i]};
}

bool stack_name(const struct machine_stack *stack, const struct ranges *generated, bool force,
                struct writer *writer, struct source_stack *room, struct sample *sample)
{
    const struct spot *innermost = NULL;
    room->frames.count = 0;
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct machine_frame *frame = &stack->frames.items[i];
        uint32_t code = generated_code(frame, generated, writer);
        innermost = code == CODE_UNKNOWN ? frame->spot : NULL;
        if (innermost) {
            add_spot(room, frame);
            continue;
        }
        if (code == CODE_UNKNOWN && !force)
            return false;
        if (code == CODE_UNKNOWN)
            code = code_add_unnamed(writer, frame->module ? module_path(frame->module) : NULL);
        *ARRAY_ADD(room->frames) = (struct sample_frame){code};
    }
    sample->depth = MIN(room->frames.count, SAMPLE_DEPTH_LIMIT);
    sample->frames = ARRAY_RESERVE(room->frames, 1) + (room->frames.count - sample->depth);
    sample->is_cut = stack->is_cut || sample->depth < room->frames.count;
    sample->is_in_runtime = stack->is_in_runtime;
    sample->file = innermost ? innermost->file : "";
    sample->line = innermost ? innermost->line : 0;
    return true;
}
