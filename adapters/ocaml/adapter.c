/* Guest frames for OCaml 4's bytecode interpreter. Only one thread runs OCaml code at a time, so
 * the tables need no lock. */
#define CAML_INTERNALS
#include "adapter.h"

#include <ftrace.h>

#include "common/adapter.h"
#include "common/stack.h"
#include "instructions.h"
#include "names.h"

enum { KIND_FUNCTION, KIND_HANDLER };
enum { REHEARSED_CALLS = 256 };

void adapter_enter(int32_t *code)
{
    if (is_instruction(code, GRAB) || is_instruction(code, RESTART))
        return;
    ftrace_function function = names_find(code);
    stack_push(stack_of_thread(), (struct frame){.function = function});
    ftrace_enter(function);
}

void adapter_leave(void)
{
    struct stack *stack = stack_of_thread();
    stack_exit_to(stack, stack->depth - 1);
}

static bool is_hooked;

static void rehearse(void *unused)
{
    (void)unused;
    for (int i = 0; is_hooked && i < REHEARSED_CALLS; i++) {
        stack_push(stack_of_thread(), (struct frame){0});
        ftrace_enter(0);
        adapter_leave();
    }
}

static void hook(void *unused)
{
    (void)unused;
    is_hooked = true;
}

void adapter_push_handler(void)
{
    if (!is_hooked) {
        adapter_calibrate(&(struct rehearsal){rehearse, hook, NULL, 2 * REHEARSED_CALLS});
        names_load();
    }
    stack_push(stack_of_thread(), (struct frame){.kind = KIND_HANDLER, .mark = ftrace_save()});
}

void adapter_pop_handler(void)
{
    stack_of_thread()->depth--;
}

void adapter_raise(void)
{
    struct stack *stack = stack_of_thread();
    do
        stack->depth--;
    while (stack->frames[stack->depth].kind != KIND_HANDLER);
    ftrace_restore(stack->frames[stack->depth].mark);
}

void adapter_forget_loaded_code(void)
{
    names_forget_loaded_code();
}
