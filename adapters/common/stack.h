/* The guest frames that an adapter has opened on one thread or fiber. A VM also reports returns
 * from frames that began before it was hooked, and may leave some without a word, so each event is
 * compared with this. */
#ifndef FTRACE_ADAPTERS_STACK_H
#define FTRACE_ADAPTERS_STACK_H

#include <ftrace.h>

#include "common/table.h"

struct frame {
    const void *key; /* by which the VM's events name it */
    ftrace_function function;
    /* These are the adapter's own. */
    unsigned kind;
    const void *other;
    ftrace_mark mark;
};

/* All zero is an empty stack. */
struct stack {
    struct frame *frames;
    size_t depth, capacity;
    unsigned period; /* of hooking: frames from an earlier one may have returned unseen */
};

void stack_grow(struct stack *stack);

/* Tells ftrace nothing: the frame may be a new call, or a resumed one. */
static inline void stack_push(struct stack *stack, struct frame frame)
{
    if (stack->depth == stack->capacity)
        stack_grow(stack);
    stack->frames[stack->depth++] = frame;
}

/* NULL if the stack is empty. */
static inline struct frame *stack_top(const struct stack *stack)
{
    return stack->depth ? &stack->frames[stack->depth - 1] : NULL;
}

/* The depth of the newest frame with that key, counting from 1, or 0 if there is none. */
static inline size_t stack_find(const struct stack *stack, const void *key)
{
    size_t depth = stack->depth;
    while (depth && stack->frames[depth - 1].key != key)
        depth--;
    return depth;
}

/* Ends calls until at most `depth` are open. The stack must be that of ftrace's current fiber. */
static inline void stack_exit_to(struct stack *stack, size_t depth)
{
    while (stack->depth > depth)
        ftrace_exit(stack->frames[--stack->depth].function);
}

/* This thread's own, which is freed when the thread ends. */
struct stack *stack_of_thread(void);
/* The one for a fiber, which starts empty. stack_free() releases the values of `fibers`. */
struct stack *stack_of_fiber(struct table *fibers, const void *fiber);
void stack_free(void *stack);

#endif
