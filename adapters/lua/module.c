#include "lua/module.h"

#include "lua/profiler.h"
#include "lua/versions.h"

static int finish_profile(lua_State *L, int status)
{
    luaL_checkstack(L, 2, NULL);
    profiler_stop(L);
    return !status || status == LUA_YIELD ? lua_gettop(L) : lua_error(L);
}

#if LUA_VERSION_NUM == 501
#define lua_pcallk(L, arguments, results, handler, ...) lua_pcall(L, arguments, results, handler)
#elif LUA_VERSION_NUM == 502
static int resume_profile(lua_State *L)
{
    return finish_profile(L, lua_getctx(L, NULL));
}
#else
static int resume_profile(lua_State *L, int status, lua_KContext unused)
{
    (void)unused;
    return finish_profile(L, status);
}
#endif

static int profile(lua_State *L)
{
    luaL_argcheck(L, !lua_isnoneornil(L, 1), 1, "function expected");
    profiler_start(L);
    return finish_profile(L, lua_pcallk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, 0, resume_profile));
}

int luaopen_ftrace(lua_State *L)
{
    static const luaL_Reg exports[] = {
        {"profile", profile}, {"start", profiler_start}, {"stop", profiler_stop}, {NULL, NULL}};
    profiler_open(L);
    lua_newtable(L);
    for (const luaL_Reg *export = exports; export->name; export ++) {
        lua_pushcfunction(L, export->func);
        lua_setfield(L, -2, export->name);
    }
    return 1;
}

int luaopen_ftrace_all(lua_State *L)
{
    luaopen_ftrace(L);
    return profiler_start(L);
}
