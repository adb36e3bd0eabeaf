#include "ingest/fibers.h"

#include "ingest/guests.h"
#include "ingest/problems.h"
#include "ingest/unwind.h"

struct mark {
    size_t depth;  /* in native frames */
    uint64_t call; /* of the newest of them: the mark lasts while that is open */
    size_t zones;  /* that were open in that frame */
};

struct frame_stack *fibers_stack_of(struct fiber *fiber)
{
    return fiber->runner ? stream_stack(fiber->runner) : &fiber->stack;
}

/* The call of the native frame at that depth, which exists; 0 at depth 0. */
static uint64_t native_call_at(const struct frame_stack *stack, size_t depth)
{
    if (!depth)
        return 0;
    size_t at = stack->guests ? stack->depth : depth;
    for (size_t natives = stack->guests ? stack->depth - stack->guests : depth;; at--)
        if (!stack->frames[at].is_guest && natives-- == depth)
            return stack->frames[at].call;
}

static const struct mark *live_mark(struct fiber *fiber, uint64_t key)
{
    const struct mark *mark = fiber ? (void *)(uintptr_t)map_get(&fiber->marks, key) : NULL;
    if (!mark)
        return NULL;
    const struct frame_stack *stack = fibers_stack_of(fiber);
    bool is_live = mark->depth <= stack->depth - stack->guests &&
                   native_call_at(stack, mark->depth) == mark->call;
    return is_live ? mark : NULL;
}

static void sweep_marks(struct fiber *fiber, bool keep_live)
{
    struct map kept = {0};
    for (size_t i = 0; i < fiber->marks.capacity; i++) {
        struct map_entry entry = fiber->marks.entries[i];
        if (entry.value && keep_live && live_mark(fiber, entry.key))
            map_put(&kept, entry.key, entry.value);
        else
            free((void *)(uintptr_t)entry.value);
    }
    map_free(&fiber->marks);
    fiber->marks = kept;
    fiber->marks_after_sweep = kept.count;
}

void fibers_release(struct fiber *fiber)
{
    if (fiber && --fiber->references == 0) {
        sweep_marks(fiber, false);
        free(fiber->stack.frames);
        free(fiber);
    }
}

struct fiber *fibers_current(struct stream *stream)
{
    if (!stream->fiber) {
        stream->fiber = memory_new(1, sizeof *stream->fiber);
        stream->fiber->runner = stream;
        stream->fiber->references = 1;
    }
    return stream->fiber;
}

static void leave(struct stream *stream)
{
    if (stream->fiber)
        stream->fiber->runner = NULL;
    fibers_release(stream->fiber);
    stream->fiber = NULL;
}

void fibers_leave(struct stream *stream)
{
    leave(stream);
    fibers_release(stream->home);
    stream->home = NULL;
    stream->stack_place = 0;
}

static void mark_at(struct stream *stream, uint64_t key, size_t depth)
{
    struct fiber *fiber = fibers_current(stream);
    struct mark *mark = (void *)(uintptr_t)map_get(&fiber->marks, key);
    if (!mark) {
        if (fiber->marks.count > 2 * fiber->marks_after_sweep + 4)
            sweep_marks(fiber, true);
        mark = memory_new(1, sizeof *mark);
        map_put(&fiber->marks, key, (uintptr_t)mark);
    }
    *mark =
        (struct mark){depth, native_call_at(stream_stack(stream), depth), unwind_top_zones(stream)};
}

void fibers_mark(struct stream *stream, uint64_t key)
{
    mark_at(stream, key, stream_stack(stream)->depth - stream_stack(stream)->guests);
    stream->fiber->saved_key = key;
}

/* If the function that returns twice was called by one that is not timed, its mark rests on an
 * older frame, and outlives it. So a first return must not be taken for a second. */
static void return_to(struct stream *stream, const struct mark *mark)
{
    unwind_to_native_depth(stream, mark->depth);
    unwind_to_zones(stream, mark->zones);
}

void fibers_arrive(struct stream *stream, uint64_t key)
{
    struct fiber *fiber = fibers_current(stream);
    size_t depth = stream_stack(stream)->depth - stream_stack(stream)->guests;
    const struct mark *saved = live_mark(fiber, fiber->saved_key), *mark = live_mark(fiber, key);
    fiber->saved_key = 0;
    if (mark && !(saved && saved->depth == depth))
        return_to(stream, mark);
    else
        mark_at(stream, key, depth);
}

/* A mark moves down to the newest frame that stays, so that a jump to it still finds its place. */
static void lower_marks(struct fiber *fiber, const struct frame_stack *stack, const bool *leaves)
{
    struct mark *by_depth = memory_new(stack->depth + 1, sizeof *by_depth);
    for (size_t at = 1, depth = 0; at <= stack->depth; at++) {
        if (stack->frames[at].is_guest)
            continue;
        struct mark below = by_depth[depth++];
        by_depth[depth] =
            leaves[at] ? below : (struct mark){below.depth + 1, stack->frames[at].call, SIZE_MAX};
    }
    sweep_marks(fiber, true);
    for (size_t i = 0; i < fiber->marks.capacity; i++) {
        struct mark *mark = (void *)(uintptr_t)fiber->marks.entries[i].value;
        if (mark)
            *mark = by_depth[mark->depth];
    }
    free(by_depth);
}

void fibers_close_demoted(struct stream *stream, uint32_t first, uint32_t last)
{
    const struct frame_stack *stack = stream_stack(stream);
    bool *leaves = NULL;
    for (size_t at = 1; last && at <= stack->depth; at++) {
        if (!demotions_hold(&stream->process->demotions, stack->frames[at].function, first, last))
            continue;
        leaves = leaves ? leaves : memory_new(stack->depth + 1, sizeof *leaves);
        leaves[at] = true;
    }
    if (leaves && stream->fiber)
        lower_marks(stream->fiber, stack, leaves);
    for (size_t at = stack->depth; leaves && at; at--)
        if (leaves[at])
            encoder_close(&stream->encoder, at, CLOSE_DEMOTED);
    free(leaves);
}

static void sweep_suspended(struct ingest_process *process, bool keep_live)
{
    struct map kept = {0};
    for (size_t i = 0; i < process->suspended.capacity; i++) {
        struct map_entry entry = process->suspended.entries[i];
        struct fiber *fiber = (void *)(uintptr_t)entry.value;
        if (keep_live && live_mark(fiber, entry.key))
            map_put(&kept, entry.key, entry.value);
        else
            fibers_release(fiber);
    }
    map_free(&process->suspended);
    process->suspended = kept;
    process->suspended_after_sweep = kept.count;
}

/* Other threads learn of a fiber's marks only here. Fiber switches are taken in order, and marks
 * are not: two threads that had the same stack in turn may be read at the same time. */
static void suspend(struct stream *stream)
{
    struct ingest_process *process = stream->process;
    struct fiber *fiber = fibers_current(stream);
    if (process->suspended.count > 2 * process->suspended_after_sweep + 1024)
        sweep_suspended(process, true);
    for (size_t i = 0; i < fiber->marks.capacity; i++) {
        uint64_t key = fiber->marks.entries[i].key;
        if (!fiber->marks.entries[i].value || key % 2 || !live_mark(fiber, key))
            continue;
        fiber->references++;
        fibers_release((void *)(uintptr_t)map_get(&process->suspended, key));
        map_put(&process->suspended, key, (uintptr_t)fiber);
    }
    encoder_suspend(&stream->encoder, &fiber->stack);
    leave(stream);
}

static void resume(struct stream *stream, struct fiber *fiber)
{
    stream->fiber = fiber;
    fiber->runner = stream;
    fiber->references++;
    encoder_continue(&stream->encoder, &fiber->stack);
}

void fibers_switch_native(struct stream *stream, struct fiber *fiber)
{
    if (fiber && fiber->runner)
        fibers_switch_native(fiber->runner, NULL);
    struct frame_stack guests = {0};
    const struct frame_stack *stack = stream_stack(stream);
    if (stack->depth == stack->guests && !(fiber && fiber->stack.depth)) {
        leave(stream);
    } else {
        encoder_suspend_guests(&stream->encoder, &guests);
        suspend(stream);
    }
    if (fiber)
        resume(stream, fiber);
    else
        fibers_current(stream);
    if (!encoder_continue(&stream->encoder, &guests))
        ingest_refuse_depth(stream->ingest);
    free(guests.frames);
}

void fibers_jump(struct stream *stream, uint64_t key)
{
    const struct mark *mark = live_mark(stream->fiber, key);
    if (stream->fiber)
        stream->fiber->saved_key = 0;
    if (!mark && key && !stream->process->fiber_switches) {
        /* The setjmp came before the recording began, and so before every frame that began in it.
         * The key is its stack pointer. */
        if (stream->has_continued_frames)
            unwind_deeper(stream, (uint32_t)event_stack_bits(key));
        else
            unwind_to_native_depth(stream, 0);
        return;
    }
    if (!mark) {
        suspend(stream);
        struct fiber *fiber = (void *)(uintptr_t)map_get(&stream->process->suspended, key);
        mark = fiber && !fiber->runner ? live_mark(fiber, key) : NULL;
        if (!mark)
            return;
        resume(stream, fiber);
        fibers_close_demoted(stream, stream->revision, stream->revision);
    }
    return_to(stream, mark);
}

static void free_guest_fiber(struct frame_stack *stack)
{
    if (stack)
        free(stack->frames);
    free(stack);
}

/* A thread's own guest frames are filed under a key that no address can have. */
static uint64_t guest_key(const struct stream *stream)
{
    return stream->guest_fiber ? stream->guest_fiber : ~stream->encoder.identity.thread;
}

void fibers_switch_guest(struct stream *stream, uint64_t fiber)
{
    struct map *suspended = &stream->process->guest_fibers;
    if (fiber == stream->guest_fiber)
        return;
    if (stream_stack(stream)->guests) {
        struct frame_stack *aside = memory_new(1, sizeof *aside);
        encoder_suspend_guests(&stream->encoder, aside);
        free_guest_fiber((void *)(uintptr_t)map_remove(suspended, guest_key(stream)));
        map_put(suspended, guest_key(stream), (uintptr_t)aside);
    }
    stream->guest_fiber = fiber;
    struct frame_stack *resumed = (void *)(uintptr_t)map_remove(suspended, guest_key(stream));
    if (resumed && !encoder_continue(&stream->encoder, resumed))
        ingest_refuse_depth(stream->ingest);
    if (resumed)
        fibers_close_demoted(stream, stream->revision, stream->revision);
    free_guest_fiber(resumed);
    /* Every mark saved so far, on whichever thread, is older than the frames to come. */
    stream->encoder.guest_saves = MAX(stream->encoder.guest_saves, stream->process->guest_saves);
}

void fibers_forget(struct ingest_process *process)
{
    sweep_suspended(process, false);
    for (size_t i = 0; i < process->stack_pages.capacity; i++)
        fibers_release((void *)(uintptr_t)process->stack_pages.entries[i].value);
    map_free(&process->stack_pages);
    for (size_t i = 0; i < process->guest_fibers.capacity; i++)
        free_guest_fiber((void *)(uintptr_t)process->guest_fibers.entries[i].value);
    map_free(&process->guest_fibers);
    guests_forget(process);
}

static void free_fork(struct fork_stack *fork)
{
    free(fork->stack.frames);
    free(fork->marks.items);
    *fork = (struct fork_stack){0};
}

void fibers_forget_forks(struct ingest *ingest)
{
    for (size_t i = 0; i < FORKS_KEPT; i++)
        free_fork(&ingest->forks[i]);
}

void fibers_fork(struct stream *stream, uint64_t key)
{
    struct ingest *ingest = stream->ingest;
    struct fork_stack *fork = &ingest->forks[ingest->next_fork++ % FORKS_KEPT];
    const struct frame_stack *stack = stream_stack(stream);
    free_fork(fork);
    fork->key = key;
    fork->has_continued_frames = stream->has_continued_frames;
    for (size_t i = 1; i <= stack->depth; i++)
        *frame_stack_push(&fork->stack) = stack->frames[i];
    const struct map *marks = &fibers_current(stream)->marks;
    for (size_t i = 0; i < marks->capacity; i++) {
        uint64_t key = marks->entries[i].key;
        const struct mark *mark = marks->entries[i].value ? live_mark(stream->fiber, key) : NULL;
        if (mark)
            *ARRAY_ADD(fork->marks) = (struct map_entry){key, mark->depth};
    }
}

/* The child's copies of the frames take time, and add no call. */
bool fibers_inherit(struct stream *stream, uint64_t key)
{
    struct ingest *ingest = stream->ingest;
    struct fork_stack *fork = NULL;
    for (size_t age = 1; !fork && age <= MIN(ingest->next_fork, FORKS_KEPT); age++)
        if (ingest->forks[(ingest->next_fork - age) % FORKS_KEPT].key == key)
            fork = &ingest->forks[(ingest->next_fork - age) % FORKS_KEPT];
    if (!fork)
        return false;
    unwind_all(stream, CLOSE_UNWOUND);
    for (size_t i = 1; i <= fork->stack.depth; i++) {
        const struct open_frame *from = &fork->stack.frames[i];
        struct open_frame *frame = encoder_enter(&stream->encoder, from->function, false);
        frame->stack = from->stack;
        frame->saves = from->saves;
    }
    stream->has_continued_frames = fork->has_continued_frames;
    for (size_t i = 0; i < fork->marks.count; i++)
        mark_at(stream, fork->marks.items[i].key, fork->marks.items[i].value);
    free_fork(fork);
    /* The parent may have demoted some since it last logged anything. */
    fibers_close_demoted(stream, stream->revision, stream->revision);
    return true;
}
