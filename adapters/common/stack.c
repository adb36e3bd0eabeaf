#include "common/stack.h"

#include <pthread.h>
#include <stdlib.h>

static _Thread_local struct stack *own;
static pthread_key_t owner;

void stack_grow(struct stack *stack)
{
    stack->capacity = 2 * stack->capacity + 4;
    stack->frames = reallocate(stack->frames, stack->capacity * sizeof *stack->frames);
}

void stack_free(void *stack)
{
    free(((struct stack *)stack)->frames);
    free(stack);
}

static void free_own(void *stack)
{
    own = NULL;
    stack_free(stack);
}

static void make_owner(void)
{
    pthread_key_create(&owner, free_own);
}

struct stack *stack_of_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!own) {
        pthread_once(&once, make_owner);
        own = allocate(sizeof *own);
        pthread_setspecific(owner, own);
    }
    return own;
}

struct stack *stack_of_fiber(struct table *fibers, const void *fiber)
{
    uint64_t *slot = table_at(fibers, (uintptr_t)fiber);
    if (!*slot)
        *slot = (uintptr_t)allocate(sizeof(struct stack));
    return (struct stack *)(uintptr_t)*slot;
}
