/* What `require "ftrace"` gives a script. */
#ifndef FTRACE_LUA_MODULE_H
#define FTRACE_LUA_MODULE_H

#include <lua.h>

#include "common/adapter.h"

ADAPTER_EXPORT int luaopen_ftrace(lua_State *L);
/* For `lua -l ftrace.all script.lua`: the rest of the run is a region. */
ADAPTER_EXPORT int luaopen_ftrace_all(lua_State *L);

#endif
