/* Finds the guest function for a Lua value. All closures of one definition are one function. */
#ifndef FTRACE_LUA_FUNCTIONS_H
#define FTRACE_LUA_FUNCTIONS_H

#include <ftrace.h>
#include <lua.h>

#include "table.h"

#pragma GCC visibility push(hidden)

struct functions {
    struct table known;   /* by prototype, C function or hashed name; also hashes by origin */
    struct table sources; /* by hashed origin */
    /* A registry reference to a weak table that holds a closure for each prototype and origin in
     * `known`. Once that is collected, they may be gone too, and their addresses reused. */
    int witnesses;
};

void functions_open(struct functions *functions, lua_State *L);
void functions_close(struct functions *functions);

/* For a call hook, with the function that `call` describes on top of the stack. Both may leave
 * values above it. */
ftrace_function functions_find_lua(struct functions *functions, lua_State *L, lua_Debug *call);
ftrace_function functions_find_c(struct functions *functions, lua_State *L, lua_Debug *call,
                                 lua_CFunction code);

#pragma GCC visibility pop

#endif
