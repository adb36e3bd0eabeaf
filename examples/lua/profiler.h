/* Turns a Lua universe's call and return hooks into guest frames, while any region is open. */
#ifndef FTRACE_LUA_PROFILER_H
#define FTRACE_LUA_PROFILER_H

#include <lua.h>

#pragma GCC visibility push(hidden)

/* Gives the universe its profiler, unless it has one. It may change anything on the stack. */
void profiler_open(lua_State *L);

/* Lua C functions that open and close a region. Starting raises an error if another hook is set. */
int profiler_start(lua_State *L);
int profiler_stop(lua_State *L);

#pragma GCC visibility pop

#endif
