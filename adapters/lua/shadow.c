/* A frame's `key` is Lua's record of the call. Its `other` is a C function's code or, since before
 * 5.4 a tail call is announced in one record and runs in another, the first of those. Its `mark` is
 * from before it opened: only C catches errors, so only its callees have one. */
#include "lua/shadow.h"

#include "lua/versions.h"

enum { KIND_LUA, KIND_C };

void shadow_unwind(struct stack *stack, size_t depth)
{
    if (stack->depth > depth) {
        ftrace_restore(stack->frames[depth].mark);
        stack->depth = depth;
    }
}

/* Closes the frames above `activation`, and returns its own. One without is older than all. */
static struct frame *unwind_to(struct stack *stack, const void *activation)
{
    size_t depth = stack->depth;
    while (depth && stack->frames[depth - 1].key != activation &&
           stack->frames[depth - 1].other != activation)
        depth--;
    if (depth && depth < stack->depth && stack->frames[depth - 1].kind == KIND_LUA) {
        ftrace_missed(); /* no error ends here, so the hook was away for a while */
        stack_exit_to(stack, depth);
    }
    shadow_unwind(stack, depth);
    return stack_top(stack);
}

void shadow_call(struct stack *stack, lua_State *L, const lua_Debug *call, ftrace_function function,
                 lua_CFunction code)
{
    struct frame frame = {.key = activation_of(call),
                          .other = code ? (const void *)code : activation_of(call),
                          .function = function,
                          .kind = code ? KIND_C : KIND_LUA};
    bool is_tail = is_tail_call(L, call, code != NULL);
    if (is_tail && LUA_VERSION_NUM < 504)
        frame.key = caller_activation(L, call);
    const struct frame *top = unwind_to(stack, is_tail ? frame.key : caller_activation(L, call));
    if (top && is_tail) {
        frame.mark = top->mark;
        stack_exit_to(stack, stack->depth - 1);
    } else if (!top || top->kind == KIND_C) {
        frame.mark = ftrace_save();
    }
    stack_push(stack, frame);
    ftrace_enter(function);
}

void shadow_return(struct stack *stack, lua_State *L, lua_Debug *event)
{
    const struct frame *top = unwind_to(stack, activation_of(event));
    if (!top)
        return;
    /* One C function took the hook away, and another has put it back. */
    if (top->kind == KIND_C && lua_getinfo(L, "f", event) &&
        (const void *)lua_tocfunction(L, -1) != top->other)
        ftrace_missed();
    stack_exit_to(stack, stack->depth - 1);
}
