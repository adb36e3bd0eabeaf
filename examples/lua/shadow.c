#include "shadow.h"

#include <stdlib.h>

#include "table.h"

struct frame {
    /* Lua's record of the call. Before 5.4, a tail call is announced in one and runs in another. */
    const void *activation, *announced;
    ftrace_function function;
    bool is_c;
    /* From before this frame opened. Only C catches errors, so only its callees have one. */
    ftrace_mark mark;
};

struct shadow *shadow_open(void)
{
    struct shadow *shadow = reallocate(NULL, sizeof *shadow);
    *shadow = (struct shadow){0};
    return shadow;
}

void shadow_close(void *shadow)
{
    free(((struct shadow *)shadow)->frames);
    free(shadow);
}

void shadow_unwind(struct shadow *shadow, size_t depth)
{
    if (shadow->depth > depth) {
        ftrace_restore(shadow->frames[depth].mark);
        shadow->depth = depth;
    }
}

/* Closes the frames above `activation`, and returns its own. One without is older than all. */
static struct frame *unwind_to(struct shadow *shadow, const void *activation)
{
    size_t depth = shadow->depth;
    while (depth && shadow->frames[depth - 1].activation != activation &&
           shadow->frames[depth - 1].announced != activation)
        depth--;
    shadow_unwind(shadow, depth);
    return depth ? &shadow->frames[depth - 1] : NULL;
}

static const void *caller_activation(lua_State *L)
{
    lua_Debug caller;
    return lua_getstack(L, 1, &caller) ? caller.i_ci : NULL;
}

void shadow_call(struct shadow *shadow, lua_State *L, const lua_Debug *call,
                 ftrace_function function, bool is_c)
{
    struct frame frame = {
        .activation = call->i_ci, .announced = call->i_ci, .function = function, .is_c = is_c};
    bool is_tail = call->event == LUA_HOOKTAILCALL;
    if (is_tail && LUA_VERSION_NUM < 504)
        frame.activation = caller_activation(L);
    const struct frame *top = unwind_to(shadow, is_tail ? frame.activation : caller_activation(L));
    if (top && is_tail) {
        ftrace_exit(top->function);
        frame.mark = top->mark;
        shadow->depth--;
    } else if (!top || top->is_c) {
        frame.mark = ftrace_save();
    }
    if (shadow->depth == shadow->capacity) {
        shadow->capacity = 2 * shadow->capacity + 4;
        shadow->frames = reallocate(shadow->frames, shadow->capacity * sizeof frame);
    }
    shadow->frames[shadow->depth++] = frame;
    ftrace_enter(frame.function);
}

void shadow_return(struct shadow *shadow, const lua_Debug *event)
{
    const struct frame *top = unwind_to(shadow, event->i_ci);
    if (top) {
        ftrace_exit(top->function);
        shadow->depth--;
    }
}
