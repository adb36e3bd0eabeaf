#include "stacks.h"

#include "os.h"

/* Two places this near may be on one stack. */
enum { ONE_STACK = 64 << 10 };

volatile bool stacks_are_announced, stacks_are_several;

static bool holds(struct stack_range range, uintptr_t stack)
{
    return stack - range.start < range.size;
}

static void set_window(struct thread *thread, struct stack_range window)
{
    thread->outside.start = window.start + window.size;
    thread->outside.size = -window.size;
}

void stacks_begin(struct thread *thread, bool inherits)
{
    thread->stack_place = 0;
    thread->outside.size = 0;
    if (!stacks_are_announced && os_own_stack(&thread->own_stack) &&
        (!inherits || holds(thread->own_stack, (uintptr_t)__builtin_frame_address(0))))
        set_window(thread, thread->own_stack);
}

/* A fiber may come back to a thread that has had no event since it left for this one. */
static void close_other_windows(const struct thread *thread, uintptr_t stack)
{
    for (struct thread *other = this_process->threads; other; other = other->next)
        if (other != thread && other->stack_place &&
            stack + ONE_STACK - other->fiber_window.start <
                other->fiber_window.size + 2 * (uintptr_t)ONE_STACK)
            other->outside.size = UINTPTR_MAX;
}

/* A window that the stack pointer has crept out of is on the same stack, and grows. So a fiber that
 * goes deep and comes back takes the slow path once for each step, and not every time. */
static struct stack_range widen(struct stack_range old, uintptr_t stack)
{
    uintptr_t start = stack - STACK_WINDOW / 2, end = stack + STACK_WINDOW / 2;
    if (old.size && start < old.start + old.size && old.start < end) {
        end = end > old.start + old.size ? end : old.start + old.size;
        start = start < old.start ? start : old.start;
    }
    return (struct stack_range){start, end - start};
}

bool stacks_move(struct thread *thread, uintptr_t stack)
{
    struct stack_range range;
    if (stacks_are_announced) {
        thread->outside.size = 0;
        return false;
    }
    /* A handler's calls belong to the frames that it interrupted. */
    if (os_signal_stack(&range) && holds(range, stack)) {
        set_window(thread, range);
        return false;
    }
    /* The program may have raised its limit. */
    if (!stacks_are_several)
        os_own_stack(&thread->own_stack);
    uintptr_t before = thread->stack_place;
    thread->stack_place = holds(thread->own_stack, stack) ? 0 : stack;
    if (!thread->stack_place) {
        set_window(thread, thread->own_stack);
        return before != 0;
    }
    stacks_are_several = true;
    thread->fiber_window = widen(before ? thread->fiber_window : (struct stack_range){0}, stack);
    set_window(thread, thread->fiber_window);
    close_other_windows(thread, stack);
    return true;
}
