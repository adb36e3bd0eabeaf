/* One coroutine's open guest frames. Lua says nothing when an error leaves a frame, so each event
 * is compared with the activation that Lua says is running. */
#ifndef FTRACE_LUA_SHADOW_H
#define FTRACE_LUA_SHADOW_H

#include <ftrace.h>
#include <lua.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

struct shadow {
    struct frame *frames;
    size_t depth, capacity;
    unsigned period; /* the profiler's: frames from an earlier one may have returned unseen */
};

struct shadow *shadow_open(void);
void shadow_close(void *shadow);

/* For these, the coroutine must be ftrace's current fiber. */
void shadow_call(struct shadow *shadow, lua_State *L, const lua_Debug *call,
                 ftrace_function function, bool is_c);
void shadow_return(struct shadow *shadow, const lua_Debug *event);
void shadow_unwind(struct shadow *shadow, size_t depth); /* leaves at most `depth` frames */

#pragma GCC visibility pop

#endif
