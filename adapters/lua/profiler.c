/* Lua says nothing when it changes coroutine, so each event checks which one is running. */
#include "lua/profiler.h"

#include <lualib.h>
#include <stdatomic.h>

#include "common/adapter.h"
#include "common/vm.h"
#include "lua/functions.h"
#include "lua/shadow.h"
#include "lua/versions.h"

/* One for each Lua universe, in its registry. */
struct profiler {
    struct functions functions;
    struct table shadows; /* by lua_State */
    lua_State *main;
    lua_State *running;       /* also in the registry, to keep it from the collector */
    struct stack *shadow;     /* of `running` */
    unsigned regions, period; /* a period lasts while the hook is wanted */
    bool is_always_on;
    lua_CFunction resume, set_hook, load, load_string;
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
    return status ? status != LUA_YIELD : !lua_getstack(L, 0, &top);
}

static void hook(lua_State *L, lua_Debug *event);

/* C code can replace the hook, and Lua does not say so. */
static void check_hook(lua_State *L)
{
    if (L && lua_gethook(L) != hook)
        ftrace_missed();
}

static void switch_to(struct profiler *profiler, lua_State *L)
{
    check_hook(profiler->running);
    if (profiler->running && is_dead(profiler->running))
        shadow_unwind(profiler->shadow, 0);
    lua_pushthread(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &running_key);
    profiler->running = L;
    profiler->shadow = stack_of_fiber(&profiler->shadows, L);
    ftrace_switch(L == profiler->main ? NULL : L);
    if (profiler->shadow->period != profiler->period)
        shadow_unwind(profiler->shadow, 0);
    profiler->shadow->period = profiler->period;
}

static void watch(lua_State *L)
{
    if (L && !lua_gethook(L))
        lua_sethook(L, hook, LUA_MASKCALL | LUA_MASKRET, 0);
    check_hook(L);
}

static void unwatch(lua_State *L)
{
    if (L && lua_gethook(L) == hook)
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
        ftrace_missed();
    } else if (code == profiler->load || code == profiler->load_string) {
        profiler->functions.unseen_loads++;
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
    shadow_call(profiler->shadow, L, call, function, code);
}

static bool is_on(const struct profiler *profiler)
{
    return profiler->regions || profiler->is_always_on;
}

/* Lua drops whatever a hook leaves on the stack. */
static void hook(lua_State *L, lua_Debug *event)
{
    struct profiler *profiler = profiler_of(L);
    if (!is_on(profiler)) {
        unwatch(L);
        return;
    }
    if (profiler->running != L)
        switch_to(profiler, L);
    if (event->event == LUA_HOOKRET)
        shadow_return(profiler->shadow, L, event);
    else if (event->event == LUA_HOOKCALL || LUA_VERSION_NUM > 501)
        take_call(profiler, L, event);
}

static void rehearse(void *L)
{
    lua_pushvalue(L, 1);
    lua_call(L, 0, 0);
}

static int open_rehearsal(lua_State *L)
{
    profiler_open(L);
    profiler_of(L)->is_always_on = true;
    watch(L);
    return 0;
}

static void hook_rehearsal(void *L)
{
    lua_pushcfunction(L, open_rehearsal);
    lua_call(L, 0, 0);
}

static int do_nothing(lua_State *L)
{
    (void)L;
    return 0;
}

/* In a universe of its own, which leaves the script's heap alone. */
static void calibrate(void)
{
    static const char program[] = "local c = ... local function f() end return function() "
                                  "for i = 1, 20 do f() f() c() f() f() c() end end";
    enum { EVENTS = 2 * (1 + 20 * 6) };
    static atomic_flag is_done;
    lua_State *L = !atomic_flag_test_and_set(&is_done) && !vm_is_traced((void *)lua_gethook)
                       ? luaL_newstate()
                       : NULL;
    if (!L)
        return;
    luaL_loadstring(L, program);
    lua_pushcfunction(L, do_nothing);
    lua_call(L, 1, 1);
    adapter_calibrate(&(struct rehearsal){rehearse, hook_rehearsal, L, EVENTS});
    lua_close(L);
}

static void begin_period(struct profiler *profiler, lua_State *L)
{
    if (!is_on(profiler)) {
        calibrate();
        profiler->period++;
        profiler->functions.unseen_loads++;
    }
    profiler->main = profiler->main ? profiler->main : main_thread(L);
    watch(L);
    watch(profiler->main);
}

static void end_period(struct profiler *profiler, lua_State *L)
{
    check_hook(profiler->running);
    check_hook(profiler->main);
    if (profiler->running)
        shadow_unwind(profiler->shadow, 0);
    ftrace_switch(NULL);
    shadow_unwind(stack_of_fiber(&profiler->shadows, profiler->main ? profiler->main : L), 0);
    profiler->running = NULL;
    unwatch(L);
    unwatch(profiler->main);
}

void profiler_watch_always(lua_State *L)
{
    struct profiler *profiler = profiler_of(L);
    begin_period(profiler, L);
    profiler->is_always_on = true;
}

int profiler_start(lua_State *L)
{
    struct profiler *profiler = profiler_of(L);
    if (lua_gethook(L) && lua_gethook(L) != hook)
        return luaL_error(L, "ftrace needs the debug hook: remove yours with debug.sethook()");
    if (!profiler->regions)
        ftrace_start();
    begin_period(profiler, L);
    profiler->regions++;
    return 0;
}

int profiler_stop(lua_State *L)
{
    struct profiler *profiler = profiler_of(L);
    if (profiler->regions != 1) {
        profiler->regions -= profiler->regions != 0;
        return 0;
    }
    profiler->regions = 0;
    if (!profiler->is_always_on)
        end_period(profiler, L);
    ftrace_stop();
    return 0;
}

static int close_profiler(lua_State *L)
{
    struct profiler *profiler = lua_touserdata(L, 1);
    if (is_on(profiler))
        end_period(profiler, L);
    if (profiler->regions)
        ftrace_stop();
    profiler->regions = profiler->is_always_on = false;
    closed_profilers++;
    functions_close(&profiler->functions);
    table_free(&profiler->shadows, stack_free);
    return 0;
}

/* os.exit() closes no universe. */
__attribute__((destructor)) static void check_at_exit(void)
{
    if (recent.state && recent.closed_profilers == closed_profilers && is_on(recent.profiler)) {
        check_hook(recent.profiler->running);
        check_hook(recent.profiler->main);
    }
}

/* Pushes a function from a fresh copy of a standard module. */
static lua_CFunction push_standard(lua_State *L, lua_CFunction open, const char *name)
{
    lua_pushcfunction(L, open);
    lua_call(L, 0, 1);
    lua_getfield(L, -1, name);
    return lua_tocfunction(L, -1);
}

#if LUA_VERSION_NUM == 501
static int luaopen_coroutine(lua_State *L)
{
    return luaopen_base(L) - 1; /* which returns _G, and then this */
}
#endif

/* In a universe of its own, which no script can have changed. */
static void find_standard_functions(struct profiler *profiler)
{
    lua_State *L = luaL_newstate();
    profiler->set_hook = push_standard(L, luaopen_debug, "sethook");
    profiler->load = push_standard(L, luaopen_base, "load");
    profiler->load_string = push_standard(L, luaopen_base, "loadstring");
    profiler->resume = push_standard(L, luaopen_coroutine, "resume");
    push_standard(L, luaopen_coroutine, "wrap");
    luaL_loadstring(L, "");
    lua_call(L, 1, 1);
    profiler->wrapped = lua_tocfunction(L, -1);
    lua_close(L);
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
    lua_settop(L, 0);
    find_standard_functions(profiler);
    functions_open(&profiler->functions, L);
}
