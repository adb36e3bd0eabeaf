/* One coroutine's open guest frames. Lua says nothing when an error leaves a frame, so each event
 * is compared with the activation that Lua says is running. */
#ifndef FTRACE_LUA_SHADOW_H
#define FTRACE_LUA_SHADOW_H

#include <lua.h>

#include "common/stack.h"

/* For these, the coroutine must be ftrace's current fiber. `code` is NULL for a Lua function. */
void shadow_call(struct stack *stack, lua_State *L, const lua_Debug *call, ftrace_function function,
                 lua_CFunction code);
void shadow_return(struct stack *stack, lua_State *L, lua_Debug *event);
void shadow_unwind(struct stack *stack, size_t depth); /* leaves at most `depth` frames */

#endif
