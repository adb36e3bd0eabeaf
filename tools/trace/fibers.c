/* Follows control from one stack to another, and back up a stack.
 *
 * setjmp, getcontext and swapcontext all leave a mark, keyed by the stack pointer that they save.
 * longjmp, setcontext and swapcontext all jump to one. A jump to a mark on another fiber suspends
 * this one, so coroutines built from either family need no case of their own. */
#include "trace/stream.h"

struct mark {
    struct fiber *fiber;
    size_t depth;  /* in native frames */
    uint64_t call; /* of the newest of them: the mark lasts while that is open */
};

static void release(struct fiber *fiber)
{
    if (fiber && --fiber->references == 0) {
        free(fiber->stack.frames);
        free(fiber);
    }
}

static struct fiber *current_fiber(struct stream *stream)
{
    if (!stream->fiber) {
        stream->fiber = memory_new(1, sizeof *stream->fiber);
        stream->fiber->runner = stream;
        stream->fiber->references = 1;
    }
    return stream->fiber;
}

void fibers_leave(struct stream *stream)
{
    if (stream->fiber)
        stream->fiber->runner = NULL;
    release(stream->fiber);
    stream->fiber = NULL;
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

static bool is_live(const struct mark *mark)
{
    const struct fiber *fiber = mark->fiber;
    const struct frame_stack *stack = fiber->runner ? stream_stack(fiber->runner) : &fiber->stack;
    return mark->depth <= stack->depth - stack->guests &&
           native_call_at(stack, mark->depth) == mark->call;
}

static void free_mark(struct mark *mark)
{
    release(mark->fiber);
    free(mark);
}

/* Keeps the marks that are live and, unless `keep_live`, not even those. */
static void sweep_marks(struct ingest_process *process, bool keep_live)
{
    struct map kept = {0};
    for (size_t i = 0; i < process->marks.capacity; i++) {
        struct map_entry entry = process->marks.entries[i];
        struct mark *mark = (struct mark *)(uintptr_t)entry.value;
        if (mark && keep_live && is_live(mark))
            map_put(&kept, entry.key, entry.value);
        else if (mark)
            free_mark(mark);
    }
    map_free(&process->marks);
    process->marks = kept;
    process->marks_after_sweep = kept.count;
}

static struct mark *find_mark(const struct stream *stream, uint64_t key)
{
    return (struct mark *)(uintptr_t)map_get(&stream->process->marks, key);
}

static void mark_at(struct stream *stream, uint64_t key, size_t depth)
{
    struct ingest_process *process = stream->process;
    struct mark *mark = find_mark(stream, key);
    if (!mark) {
        if (process->marks.count > 2 * process->marks_after_sweep + 1024)
            sweep_marks(process, true);
        mark = memory_new(1, sizeof *mark);
        map_put(&process->marks, key, (uintptr_t)mark);
    }
    struct fiber *fiber = current_fiber(stream);
    fiber->references++;
    release(mark->fiber);
    *mark = (struct mark){fiber, depth, native_call_at(stream_stack(stream), depth)};
}

void fibers_mark(struct stream *stream, uint64_t key)
{
    mark_at(stream, key, stream_stack(stream)->depth - stream_stack(stream)->guests);
}

void fibers_arrive(struct stream *stream, uint64_t key)
{
    const struct mark *mark = find_mark(stream, key);
    if (mark && mark->fiber == stream->fiber && is_live(mark))
        unwind_to_native_depth(stream, mark->depth);
    else
        fibers_mark(stream, key);
}

void fibers_jump(struct stream *stream, uint64_t key)
{
    const struct mark *mark = key ? find_mark(stream, key) : NULL;
    if (mark && (!is_live(mark) || (mark->fiber->runner && mark->fiber->runner != stream)))
        mark = NULL;
    if (key && !mark && !stream->process->switches) {
        /* The setjmp came before the recording began, and so before every open frame. */
        unwind_to_native_depth(stream, 0);
        return;
    }
    if (!mark || mark->fiber != stream->fiber) {
        encoder_suspend(&stream->encoder, &current_fiber(stream)->stack);
        fibers_leave(stream);
        if (!mark)
            return;
        stream->fiber = mark->fiber;
        stream->fiber->runner = stream;
        stream->fiber->references++;
        encoder_continue(&stream->encoder, &stream->fiber->stack);
    }
    unwind_to_native_depth(stream, mark->depth);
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
    free_guest_fiber(resumed);
    /* Every mark saved so far, on whichever thread, is older than the frames to come. */
    stream->guest_saves = MAX(stream->guest_saves, stream->process->guest_saves);
}

void fibers_forget(struct ingest_process *process)
{
    sweep_marks(process, false);
    for (size_t i = 0; i < process->guest_fibers.capacity; i++)
        free_guest_fiber((void *)(uintptr_t)process->guest_fibers.entries[i].value);
    map_free(&process->guest_fibers);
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
    for (size_t i = 1; i <= stack->depth; i++)
        *frame_stack_push(&fork->stack) = stack->frames[i];
    const struct map *marks = &stream->process->marks;
    for (size_t i = 0; i < marks->capacity; i++) {
        const struct mark *mark = (struct mark *)(uintptr_t)marks->entries[i].value;
        if (mark && mark->fiber == stream->fiber && is_live(mark))
            *ARRAY_ADD(fork->marks) = (struct map_entry){marks->entries[i].key, mark->depth};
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
        struct open_frame *frame =
            encoder_enter(&stream->encoder, from->function, from->is_guest, false);
        frame->stack = from->stack;
        frame->saves = from->saves;
    }
    for (size_t i = 0; i < fork->marks.count; i++)
        mark_at(stream, fork->marks.items[i].key, fork->marks.items[i].value);
    free_fork(fork);
    return true;
}
