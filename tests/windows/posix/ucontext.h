/* What the cases use of ucontext, over Windows' fibers. */
#include <stddef.h>
#include <windows.h>

#define SHIM __attribute__((no_instrument_function, unused)) static

typedef struct {
    void *ss_sp;
    size_t ss_size;
} stack_t;

typedef struct context {
    stack_t uc_stack;
    struct context *uc_link;
    void *fiber;
    void (*function)(int);
    int argument;
} ucontext_t;

#define getcontext(context) shim_nothing()
#define setcontext(context) SwitchToFiber((context)->fiber)
#define makecontext(context, function, count, ...) shim_make(context, function, __VA_ARGS__ + 0)

SHIM int shim_nothing(void)
{
    return 0;
}

SHIM void WINAPI shim_begin(void *argument)
{
    const ucontext_t *context = argument;
    context->function(context->argument);
    setcontext(context->uc_link);
}

SHIM void shim_make(ucontext_t *context, void (*function)(void), int argument)
{
    context->function = (void (*)(int))function;
    context->argument = argument;
    context->fiber = CreateFiber(context->uc_stack.ss_size, shim_begin, context);
}

__attribute__((noinline)) SHIM void swapcontext(ucontext_t *from, const ucontext_t *to)
{
    ConvertThreadToFiber(NULL); /* which fails if it is one already */
    from->fiber = (void *)__readgsqword(offsetof(NT_TIB, FiberData));
    setcontext(to);
}
