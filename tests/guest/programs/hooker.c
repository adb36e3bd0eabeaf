/* A Lua module that sets a hook of its own, as one that limits a script's time does. */
#include <lua.h>

static lua_Hook old_hook;
static int old_mask;

static void tick(lua_State *L, lua_Debug *event)
{
    (void)L, (void)event;
}

static int take(lua_State *L)
{
    old_hook = lua_gethook(L);
    old_mask = lua_gethookmask(L);
    lua_sethook(L, tick, LUA_MASKCOUNT, 1000000);
    return 0;
}

static int give_back(lua_State *L)
{
    lua_sethook(L, old_hook, old_mask, 0);
    return 0;
}

static int both(lua_State *L)
{
    lua_pushcfunction(L, take);
    lua_pushcfunction(L, give_back);
    return 2;
}

int luaopen_hooker(lua_State *L)
{
    lua_pushcfunction(L, both);
    return 1;
}
