#include "jumps.h"

#include "callers.h"
#include "event.h"
#include "jump_buffer.h"
#include "loss.h"
#include "module.h"
#include "os.h"
#include "real.h"
#include "stacks.h"

void fiber_return(void);

/* Where glibc has a function given to makecontext() return; 0 if we may not step in there. */
static uintptr_t glibc_fiber_return;

/* Not at start-up, when a sanitizer's own makecontext() is not yet ready. */
static void learn_fiber_return(void)
{
    uintptr_t stack[32];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    if (linux_may_change_return()) {
        context.uc_link = &context;
        makecontext(&context, fiber_return, 0);
        if (linux_context_is_as_expected(&context))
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
    event_fiber_switch(thread, NOTE_JUMP, adopt_if_fresh(to) ? 0 : linux_context_stack(to), true);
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
    struct stack_range range;
    return os_signal_stack(&range);
}

/* Where buffers cannot be read, a place is known by its buffer, which serves until one is copied.
 */
static uintptr_t saved_key(const void *buffer, uintptr_t stack)
{
    if (jump_buffer_is_readable())
        return stack;
    loss_add(DOUBT_JUMP_BUFFERS);
    return (uintptr_t)buffer;
}

static uintptr_t sought_key(const void *buffer)
{
    return jump_buffer_is_readable() ? jump_buffer_stack(buffer) : (uintptr_t)buffer;
}

/* Such code exits its frames by cleanups, and its entries may seem deeper than its landings. */
static bool has_first_abi(uintptr_t address)
{
    for (const struct module *module = modules; module; module = module->next) {
        const struct ftrace_module *abi = module->abi;
        for (size_t i = 0; abi && i < module->place.code_count; i++)
            if (address >= module->place.code[i].start && address < module->place.code[i].end)
                return abi->abi_version == 1;
    }
    return false;
}

static void log_call(struct thread *thread, enum interposed_kind kind, void *real,
                     void *const *arguments, uintptr_t stack)
{
    switch (kind) {
    case KIND_SAVE:
        event_note(thread, NOTE_MARK, saved_key(arguments[0], stack));
        break;
    case KIND_JUMP:
        event_fiber_switch(thread, NOTE_JUMP, sought_key(arguments[0]), false);
        break;
    case KIND_GET_CONTEXT:
        event_note(thread, NOTE_MARK, stack);
        break;
    case KIND_SET_CONTEXT:
        switch_context(thread, arguments[0]);
        break;
    case KIND_SWAP_CONTEXT:
        event_note(thread, NOTE_MARK, stack);
        switch_context(thread, arguments[1]);
        break;
    case KIND_CATCH:
        if (!is_on_signal_stack())
            event_timed_note(thread, NOTE_CATCH, event_stack_bits(stack));
        break;
    case KIND_LANDING:
        stack = real_landing_stack(real, arguments[0]);
        if (stack && !is_on_signal_stack() && !has_first_abi((uintptr_t)arguments[1]))
            event_timed_note(thread, NOTE_SITE,
                             (uint64_t)NOTE_SITE_UNWIND << 32 | event_stack_bits(stack));
        break;
    default:
        break;
    }
}

static void tell_callers(enum interposed_kind kind, void *real, void *const *arguments,
                         uintptr_t stack)
{
    if (kind == KIND_LANDING)
        stack = real_landing_stack(real, arguments[0]);
    if (kind == KIND_JUMP || kind == KIND_SET_CONTEXT || kind == KIND_SWAP_CONTEXT)
        callers_lose(CALLERS_JUMPED);
    else if ((kind == KIND_CATCH || kind == KIND_LANDING) && !is_on_signal_stack())
        callers_unwind(os_self(), stack);
}

void jumps_note(enum interposed_kind kind, void *real, void *const *arguments, uintptr_t stack)
{
    if (kind == KIND_SET_CONTEXT || kind == KIND_SWAP_CONTEXT)
        stacks_are_announced = true;
    if (callers.period)
        tell_callers(kind, real, arguments, stack);
    struct thread *thread = event_logger();
    if (!thread)
        return;
    event_check_stack(thread, stack, 0);
    log_call(thread, kind, real, arguments, stack);
}
