/* The Lua module: turns Lua's call and return hooks into guest frames.
 *
 * Lua says nothing when an error leaves a frame, or when it changes coroutine. So each coroutine
 * has a shadow stack, which every event compares with the activation that Lua says is running. */
#include <ftrace.h>
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "functions.h"

struct frame {
    /* Lua's record of the call. Before 5.4, a tail call is announced in one and runs in another. */
    const void *activation, *announced;
    ftrace_function function;
    bool is_c;
    /* From before this frame opened. Only C catches errors, so only its callees have one. */
    ftrace_mark mark;
};

struct shadow {
    struct frame *frames;
    size_t depth, capacity;
    unsigned period; /* frames from an earlier one may have returned unseen */
};

/* One for each Lua universe, in its registry. */
struct profiler {
    struct functions functions;
    struct table shadows; /* by lua_State */
    lua_State *main,
        *running;             /* `running` is also in the registry, to keep it from the collector */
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

static void unwind(struct shadow *shadow, size_t depth)
{
    if (shadow->depth > depth) {
        ftrace_restore(shadow->frames[depth].mark);
        shadow->depth = depth;
    }
}

/* Closes the frames above `activation`, and returns its own. One that has none is older than all.
 */
static struct frame *unwind_to(struct shadow *shadow, const void *activation)
{
    size_t depth = shadow->depth;
    while (depth && shadow->frames[depth - 1].activation != activation &&
           shadow->frames[depth - 1].announced != activation)
        depth--;
    unwind(shadow, depth);
    return depth ? &shadow->frames[depth - 1] : NULL;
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
        unwind(profiler->shadow, 0);
    uint64_t *slot = table_at(&profiler->shadows, (uintptr_t)L);
    if (!*slot) {
        struct shadow *fresh = reallocate(NULL, sizeof *fresh);
        *fresh = (struct shadow){0};
        *slot = (uintptr_t)fresh;
    }
    lua_pushthread(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &running_key);
    profiler->running = L;
    profiler->shadow = (struct shadow *)(uintptr_t)*slot;
    ftrace_switch(L == profiler->main ? NULL : L);
    if (profiler->shadow->period != profiler->period)
        unwind(profiler->shadow, 0);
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

static const void *caller_activation(lua_State *L)
{
    lua_Debug caller;
    return lua_getstack(L, 1, &caller) ? caller.i_ci : NULL;
}

static void take_call(struct profiler *profiler, lua_State *L, lua_Debug *call)
{
    struct shadow *shadow = profiler->shadow;
    struct frame frame = {.activation = call->i_ci, .announced = call->i_ci};
    lua_getinfo(L, "f", call);
    lua_CFunction code = lua_tocfunction(L, -1);
    frame.is_c = code != NULL;
    if (code) {
        notice_c_call(profiler, L, call, code);
        frame.function = functions_find_c(&profiler->functions, L, call, code);
    } else {
        frame.function = functions_find_lua(&profiler->functions, L, call);
    }

    bool is_tail = call->event == LUA_HOOKTAILCALL;
    if (is_tail && LUA_VERSION_NUM < 504)
        frame.activation = caller_activation(L);
    const struct frame *top = unwind_to(shadow, is_tail ? frame.activation : caller_activation(L));
    if (top && is_tail) {
        ftrace_exit(top->function);
        frame.mark = top->mark;
        shadow->depth--;
    } else if (!top || top->is_c) {
        frame.mark = ftrace_save();
    }
    if (shadow->depth == shadow->capacity) {
        shadow->capacity = 2 * shadow->capacity + 4;
        shadow->frames = reallocate(shadow->frames, shadow->capacity * sizeof frame);
    }
    shadow->frames[shadow->depth++] = frame;
    ftrace_enter(frame.function);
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
    if (event->event != LUA_HOOKRET) {
        take_call(profiler, L, event);
        return;
    }
    const struct frame *top = unwind_to(profiler->shadow, event->i_ci);
    if (top) {
        ftrace_exit(top->function);
        profiler->shadow->depth--;
    }
}

static int start(lua_State *L)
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
        unwind(profiler->shadow, 0);
    switch_to(profiler, profiler->main);
    unwind(profiler->shadow, 0);
    profiler->running = NULL;
    profiler->regions = 0;
    unwatch(L);
    unwatch(profiler->main);
    ftrace_stop();
}

static int stop(lua_State *L)
{
    struct profiler *profiler = profiler_of(L);
    if (profiler->regions == 1)
        end_period(profiler, L);
    else if (profiler->regions)
        profiler->regions--;
    return 0;
}

static int finish_profile(lua_State *L, int status)
{
    luaL_checkstack(L, 2, NULL);
    stop(L);
    return status == LUA_OK || status == LUA_YIELD ? lua_gettop(L) : lua_error(L);
}

#if LUA_VERSION_NUM == 502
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
    start(L);
    return finish_profile(L, lua_pcallk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, 0, resume_profile));
}

static void free_shadow(void *shadow)
{
    free(((struct shadow *)shadow)->frames);
    free(shadow);
}

static int close_profiler(lua_State *L)
{
    struct profiler *profiler = lua_touserdata(L, 1);
    if (profiler->regions)
        end_period(profiler, L);
    closed_profilers++;
    functions_close(&profiler->functions);
    table_free(&profiler->shadows, free_shadow);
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

static void open_profiler(lua_State *L)
{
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
    lua_pushcfunction(L, stop);
    lua_call(L, 1, 1);
    profiler->wrapped = lua_tocfunction(L, -1);
    lua_settop(L, 0);
    functions_open(&profiler->functions, L);
}

int luaopen_ftrace(lua_State *L)
{
    static const luaL_Reg exports[] = {
        {"profile", profile}, {"start", start}, {"stop", stop}, {NULL, NULL}};
    lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key);
    if (lua_isnil(L, -1))
        open_profiler(L);
    luaL_newlib(L, exports);
    return 1;
}

/* `lua -l ftrace.all script.lua` */
int luaopen_ftrace_all(lua_State *L)
{
    luaopen_ftrace(L);
    return start(L);
}
