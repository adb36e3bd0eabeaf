/* Finds the guest function for a Lua value. All closures of one definition are one function. */
#ifndef FTRACE_LUA_FUNCTIONS_H
#define FTRACE_LUA_FUNCTIONS_H

#include <ftrace.h>
#include <lua.h>

#include "common/table.h"

struct functions {
    struct table known;   /* by prototype, C function or hashed name; also hashes by origin */
    struct table sources; /* by hashed origin: as of the last time that it was loaded */
    struct table loads;   /* by hashed origin: how often that was */
    /* Rises whenever a prototype may be made whose main chunk is not seen to run. */
    unsigned unseen_loads;
    int modules; /* a registry reference to package.loaded */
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

#endif
