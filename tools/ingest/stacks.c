#include "ingest/stacks.h"

#include "ingest/fibers.h"
#include "ingest/tape.h"
#include "ingest/unwind.h"

/* An entry below all that a fiber has used is a large frame of that fiber's, or the first of a new
 * one whose stack comes next. Few frames are larger than the first of these, and few stacks smaller
 * than the second. */
enum { SURELY_A_FRAME = 12 << 10, SURELY_A_STACK = 60 << 10, PAGE_BITS = 12 };

static struct fiber *fiber_at(const struct stream *stream, uint64_t page)
{
    struct fiber *fiber = (void *)(uintptr_t)map_get(&stream->process->stack_pages, page);
    return fiber && (fiber->runner || fiber->stack.depth) ? fiber : NULL;
}

static struct fiber *nearest_fiber(const struct stream *stream, uint64_t place)
{
    uint64_t page = place >> PAGE_BITS;
    struct fiber *fiber = fiber_at(stream, page);
    if (!fiber)
        fiber = fiber_at(stream, page - 1);
    for (uint64_t above = 1; !fiber && above <= SURELY_A_STACK >> PAGE_BITS; above++)
        fiber = fiber_at(stream, page + above);
    return fiber;
}

static const struct open_frame *first_native_frame(struct fiber *fiber)
{
    const struct frame_stack *stack = fibers_stack_of(fiber);
    for (size_t i = 1; stack->depth > stack->guests; i++)
        if (!stack->frames[i].is_guest)
            return &stack->frames[i];
    return NULL;
}

static bool begins_alike(const struct stream *stream, struct fiber *fiber, uint64_t id)
{
    const struct open_frame *first = first_native_frame(fiber);
    uint32_t function;
    return first && stream_find_function(stream, id, &function) == STEP_DONE &&
           function == first->function;
}

/* NULL for a new fiber. */
static struct fiber *find_fiber(struct stream *stream, struct stack_move move, bool *is_doubtful)
{
    if (!move.place)
        return stream->home;
    if (stream->fiber && stream->stack_place &&
        move.place - stream->stack_place + STACK_WINDOW < 2 * STACK_WINDOW)
        return stream->fiber;
    struct fiber *fiber = nearest_fiber(stream, move.place);
    if (!fiber || !move.id || move.place + STACK_WINDOW >= fiber->deepest)
        return fiber;
    if (begins_alike(stream, fiber, move.id))
        return NULL;
    *is_doubtful = fiber->deepest - move.place >= SURELY_A_FRAME;
    return !*is_doubtful || fiber == stream->fiber ? fiber : NULL;
}

bool stacks_must_wait(struct stream *stream, struct stack_move move)
{
    const struct fiber *fiber = find_fiber(stream, move, &(bool){false});
    const struct stream *runner = fiber ? fiber->runner : NULL;
    return runner && runner != stream && runner->stall != STEP_AWAITS_TURN;
}

/* A fiber's last frames never return. They are over once its stack is begun again. */
static void close_if_begun_again(struct stream *stream, struct stack_move move)
{
    const struct open_frame *first = first_native_frame(stream->fiber);
    if (!first || !move.id || !move.place)
        return;
    uint64_t above = low_bits(event_stack_bits(move.place) - first->stack, EVENT_STACK_BITS);
    if (above ? !(above >> (EVENT_STACK_BITS - 1)) : begins_alike(stream, stream->fiber, move.id))
        unwind_to_native_depth(stream, 0);
}

static void claim_page(struct stream *stream, uint64_t place)
{
    struct fiber *fiber = stream->fiber;
    struct map *pages = &stream->process->stack_pages;
    fiber->references++;
    fibers_release((void *)(uintptr_t)map_get(pages, place >> PAGE_BITS));
    map_put(pages, place >> PAGE_BITS, (uintptr_t)fiber);
    fiber->deepest = fiber->deepest ? MIN(fiber->deepest, place) : place;
}

void stacks_move(struct stream *stream, struct stack_move move)
{
    if (!stream->home) {
        stream->home = fibers_current(stream);
        stream->home->references++;
    }
    bool is_doubtful = false;
    struct fiber *fiber = find_fiber(stream, move, &is_doubtful);
    stream->ingest->doubtful_moves += is_doubtful;
    if (!fiber || fiber != stream->fiber) {
        tape_fetch_stacks(stream);
        if (fiber && fiber->runner) {
            tape_fetch_stacks(fiber->runner);
            fiber->runner->stack_place = 0;
        }
        fibers_switch_native(stream, fiber);
        close_if_begun_again(stream, move);
    }
    stream->stack_place = move.place;
    if (move.place)
        claim_page(stream, move.place);
}
