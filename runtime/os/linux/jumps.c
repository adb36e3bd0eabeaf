#include "jumps.h"

#include <signal.h>

#include "event.h"
#include "interposed.h"
#include "os.h"

enum kind { KIND_SAVE, KIND_JUMP, KIND_SET_CONTEXT, KIND_SWAP_CONTEXT, KIND_CATCH };

#define X(name, kind) KIND_##kind,
static const enum kind kinds[] = {INTERPOSED(X)};

void fiber_return(void);

/* Where glibc has a function given to makecontext() return. */
static uintptr_t glibc_fiber_return;

void jumps_init(void)
{
    for (unsigned which = 0; which < sizeof kinds / sizeof *kinds; which++)
        if (kinds[which] != KIND_CATCH)
            jumps_real_function(which, NULL);
#ifdef LINUX_MUST_LEARN_JUMP_GUARD
    linux_learn_jump_guard();
#endif
}

/* Not at start-up, when a sanitizer's own makecontext() is not yet ready. */
static void learn_fiber_return(void)
{
    uintptr_t stack[32];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    if (linux_may_change_return()) {
        makecontext(&context, jumps_init, 0);
        glibc_fiber_return = *linux_context_return(&context);
    }
}

/* When a fiber's function returns, glibc goes to uc_link by a setcontext() that cannot be stood in
 * for. So a fresh fiber is made to return through us first. */
static bool adopt_if_fresh(const ucontext_t *context)
{
    if (!glibc_fiber_return)
        learn_fiber_return();
    uintptr_t *return_address = linux_context_return(context);
    if (glibc_fiber_return && *return_address == glibc_fiber_return)
        *return_address = (uintptr_t)fiber_return;
    return *return_address == (uintptr_t)fiber_return;
}

static void switch_context(struct thread *thread, const ucontext_t *to)
{
    event_switch(thread, NOTE_JUMP, adopt_if_fresh(to) ? 0 : linux_context_stack(to), true);
}

uintptr_t interposed_fiber_ends(const ucontext_t *link)
{
    struct thread *thread = event_logger();
    if (thread && link)
        switch_context(thread, link);
    return glibc_fiber_return;
}

/* Addresses there say nothing of the frames on the thread's own stack. */
static bool is_on_signal_stack(void)
{
    stack_t stack = {0};
    LINUX_CALL(sigaltstack, 0, &stack);
    return stack.ss_flags & SS_ONSTACK;
}

static void log_call(struct thread *thread, enum kind kind, void *first, void *second,
                     uintptr_t stack)
{
    switch (kind) {
    case KIND_SAVE:
        event_note(thread, NOTE_MARK, stack);
        break;
    case KIND_JUMP:
        event_switch(thread, NOTE_JUMP, linux_jump_stack(first), false);
        break;
    case KIND_SET_CONTEXT:
        switch_context(thread, first);
        break;
    case KIND_SWAP_CONTEXT:
        event_note(thread, NOTE_MARK, stack);
        switch_context(thread, second);
        break;
    case KIND_CATCH:
        if (!is_on_signal_stack())
            event_timed_note(thread, NOTE_CATCH, event_stack_bits(stack));
        break;
    }
}

void *interposed_call(unsigned which, void *first, void *second, uintptr_t stack, void *caller)
{
    void *real = jumps_real_function(which, caller);
    struct thread *thread = event_logger();
    if (thread)
        log_call(thread, kinds[which], first, second, stack);
    return real;
}
