/* Turns a Lua universe's call and return hooks into guest frames, while any region is open, or
 * throughout. */
#ifndef FTRACE_LUA_PROFILER_H
#define FTRACE_LUA_PROFILER_H

#include <lua.h>

/* Gives the universe its profiler, unless it has one. It may change anything on the stack. */
void profiler_open(lua_State *L);

/* Lua C functions that open and close a region. Starting raises an error if another hook is set. */
int profiler_start(lua_State *L);
int profiler_stop(lua_State *L);
/* Hooks the rest of the run, and leaves it to the recorder what to keep. */
void profiler_watch_always(lua_State *L);

#endif
