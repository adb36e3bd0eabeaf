/* A prebuilt fiber library. It starts a fiber with ucontext, then switches with _setjmp and
 * _longjmp, and learns of the fiber's end through uc_link. */
#include <setjmp.h>
#include <ucontext.h>

static jmp_buf scheduler, suspended;
static ucontext_t fiber, on_return;
static char stack[128 * 1024];
static volatile int has_started, has_ended;

void fiber_yield(void)
{
    if (_setjmp(suspended) == 0)
        _longjmp(scheduler, 1);
}

void fiber_run(void (*task)(void), void (*between)(void))
{
    has_started = has_ended = 0;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &on_return;
    makecontext(&fiber, task, 0);
    getcontext(&on_return);
    has_ended = has_started;
    if (has_ended || _setjmp(scheduler))
        between();
    if (!has_started++)
        setcontext(&fiber);
    if (!has_ended)
        _longjmp(suspended, 1);
}
