/* Lua says nothing when it changes coroutine, so each event checks which one is running. */
#include "profiler.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

#include "functions.h"
#include "shadow.h"

/* One for each Lua universe, in its registry. */
struct profiler {
    struct functions functions;
    struct table shadows; /* by lua_State */
    lua_State *main;
    lua_State *running;       /* also in the registry, to keep it from the collector */
    struct shadow *shadow;    /* of `running` */
    unsigned regions, period; /* a period lasts while any region is open */
    lua_CFunction resume, set_hook;
    lua_CFunction wrapped; /* the code of all that coroutine.wrap() returns */
};

static const char profiler_key, running_key;

/* Spares most events a look in the registry. It holds until any universe closes. */
static _Atomic unsigned closed_profilers;
static _Thread_local struct {
    lua_State *state;
    struct profiler *profiler;
    unsigned closed_profilers;
} recent;

static struct profiler *profiler_of(lua_State *L)
{
    if (recent.state != L || recent.closed_profilers != closed_profilers ||
        recent.profiler->running != L) {
        recent.state = L;
        recent.closed_profilers = closed_profilers;
        lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key);
        recent.profiler = lua_touserdata(L, -1);
        lua_pop(L, 1);
    }
    return recent.profiler;
}

static bool is_dead(lua_State *L)
{
    lua_Debug top;
    int status = lua_status(L);
    return status == LUA_OK ? !lua_getstack(L, 0, &top) : status != LUA_YIELD;
}

static void switch_to(struct profiler *profiler, lua_State *L)
{
    if (profiler->running && is_dead(profiler->running))
        shadow_unwind(profiler->shadow, 0);
    uint64_t *slot = table_at(&profiler->shadows, (uintptr_t)L);
    if (!*slot)
        *slot = (uintptr_t)shadow_open();
    lua_pushthread(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &running_key);
    profiler->running = L;
    profiler->shadow = (struct shadow *)(uintptr_t)*slot;
    ftrace_switch(L == profiler->main ? NULL : L);
    if (profiler->shadow->period != profiler->period)
        shadow_unwind(profiler->shadow, 0);
    profiler->shadow->period = profiler->period;
}

static void hook(lua_State *L, lua_Debug *event);

static void watch(lua_State *L)
{
    if (L && !lua_gethook(L))
        lua_sethook(L, hook, LUA_MASKCALL | LUA_MASKRET, 0);
}

static void unwatch(lua_State *L)
{
    if (lua_gethook(L) == hook)
        lua_sethook(L, NULL, 0, 0);
}

/* A new coroutine inherits the hook. An older one gets it here, as it is resumed. */
static void notice_c_call(struct profiler *profiler, lua_State *L, lua_Debug *call,
                          lua_CFunction code)
{
    if ((code == profiler->resume && lua_getlocal(L, call, 1)) ||
        (code == profiler->wrapped && lua_getupvalue(L, -1, 1))) {
        watch(lua_tothread(L, -1));
    } else if (code == profiler->set_hook) {
        fputs("ftrace: debug.sethook() replaces ftrace's hook, so later Lua calls may be missing\n",
              stderr);
        profiler->set_hook = NULL;
    }
}

static void take_call(struct profiler *profiler, lua_State *L, lua_Debug *call)
{
    lua_getinfo(L, "f", call);
    lua_CFunction code = lua_tocfunction(L, -1);
    if (code)
        notice_c_call(profiler, L, call, code);
    ftrace_function function = code ? functions_find_c(&profiler->functions, L, call, code)
                                    : functions_find_lua(&profiler->functions, L, call);
    shadow_call(profiler->shadow, L, call, function, code != NULL);
}

/* Lua drops whatever a hook leaves on the stack. */
static void hook(lua_State *L, lua_Debug *event)
{
    struct profiler *profiler = profiler_of(L);
    if (!profiler->regions) {
        unwatch(L);
        return;
    }
    if (profiler->running != L)
        switch_to(profiler, L);
    if (event->event == LUA_HOOKRET)
        shadow_return(profiler->shadow, event);
    else
        take_call(profiler, L, event);
}

int profiler_start(lua_State *L)
{
    struct profiler *profiler = profiler_of(L);
    if (lua_gethook(L) && lua_gethook(L) != hook)
        return luaL_error(L, "ftrace needs the debug hook: remove yours with debug.sethook()");
    if (profiler->regions++ == 0) {
        profiler->period++;
        ftrace_start();
    }
    watch(L);
    watch(profiler->main);
    return 0;
}

static void end_period(struct profiler *profiler, lua_State *L)
{
    if (profiler->running)
        shadow_unwind(profiler->shadow, 0);
    switch_to(profiler, profiler->main);
    shadow_unwind(profiler->shadow, 0);
    profiler->running = NULL;
    profiler->regions = 0;
    unwatch(L);
    unwatch(profiler->main);
    ftrace_stop();
}

int profiler_stop(lua_State *L)
{
    struct profiler *profiler = profiler_of(L);
    if (profiler->regions == 1)
        end_period(profiler, L);
    else if (profiler->regions)
        profiler->regions--;
    return 0;
}

static int close_profiler(lua_State *L)
{
    struct profiler *profiler = lua_touserdata(L, 1);
    if (profiler->regions)
        end_period(profiler, L);
    closed_profilers++;
    functions_close(&profiler->functions);
    table_free(&profiler->shadows, shadow_close);
    return 0;
}

/* Pushes a function from a fresh copy of a standard module, which no script can have changed. */
static lua_CFunction push_standard(lua_State *L, lua_CFunction open, const char *name)
{
    lua_pushcfunction(L, open);
    lua_call(L, 0, 1);
    lua_getfield(L, -1, name);
    return lua_tocfunction(L, -1);
}

void profiler_open(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key);
    if (!lua_isnil(L, -1))
        return;
    struct profiler *profiler = lua_newuserdata(L, sizeof *profiler);
    *profiler = (struct profiler){0};
    lua_newtable(L);
    lua_pushcfunction(L, close_profiler);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &profiler_key);
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    profiler->main = lua_tothread(L, -1);
    profiler->set_hook = push_standard(L, luaopen_debug, "sethook");
    profiler->resume = push_standard(L, luaopen_coroutine, "resume");
    push_standard(L, luaopen_coroutine, "wrap");
    lua_pushcfunction(L, profiler_stop);
    lua_call(L, 1, 1);
    profiler->wrapped = lua_tocfunction(L, -1);
    lua_settop(L, 0);
    functions_open(&profiler->functions, L);
}
