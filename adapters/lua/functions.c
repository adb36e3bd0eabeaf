#include "lua/functions.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/adapter.h"
#include "lua/source.h"
#include "lua/versions.h"

/* A value in `known` is the function, with these bits above it. */
static const uint64_t IS_KNOWN = 1ull << 32;
static const uint64_t IS_NAMED_BY_CALLER = 1ull << 33;
static const uint64_t PLACE_HASH = ~0ull << 34;

static bool has_upvalues(lua_State *L)
{
    if (!lua_getupvalue(L, -1, 1))
        return false;
    lua_pop(L, 1);
    return true;
}

/* Names the C functions in the module on top of the stack, and pops it. Closures are left to their
 * callers unless `names_closures`: a binding library may give many functions the same code. */
static void name_module(struct functions *functions, lua_State *L, const char *module,
                        bool names_closures)
{
    if (lua_istable(L, -1)) {
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            lua_CFunction code = lua_tocfunction(L, -1);
            if (!code || lua_type(L, -2) != LUA_TSTRING || (!names_closures && has_upvalues(L)))
                continue;
            uint64_t *known = table_at(&functions->known, (uintptr_t)code);
            if (*known)
                continue;
            char name[NAME_SIZE];
            snprintf(name, sizeof name, "%s%s%s", module, *module ? "." : "", lua_tostring(L, -2));
            *known = IS_KNOWN | adapter_define(name, ADAPTER_C_FILE, 0);
        }
    }
    lua_pop(L, 1);
}

/* The standard modules go first, so that another name for one of their functions loses. This only
 * walks tables, since a look-up by name could run a metamethod, or the collector. */
static void name_modules(struct functions *functions, lua_State *L)
{
    static const char *const standard[] = {"coroutine", "debug", "io",   "math",  "os", "package",
                                           "string",    "table", "utf8", "bit32", "_G", NULL};
    lua_rawgeti(L, LUA_REGISTRYINDEX, functions->modules);
    for (size_t i = 0; lua_istable(L, -1) && i < sizeof standard / sizeof *standard; i++) {
        for (lua_pushnil(L); lua_next(L, -2);) {
            const char *name = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : NULL;
            bool is_global = name && strcmp(name, "_G") == 0;
            if (name && (!standard[i] || strcmp(name, standard[i]) == 0))
                name_module(functions, L, is_global ? "" : name, standard[i] && !is_global);
            else
                lua_pop(L, 1);
        }
    }
    lua_pop(L, 1);
}

void functions_open(struct functions *functions, lua_State *L)
{
    lua_newtable(L);
    lua_newtable(L);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    functions->witnesses = luaL_ref(L, LUA_REGISTRYINDEX);
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    functions->modules = luaL_ref(L, LUA_REGISTRYINDEX);
    name_modules(functions, L);
}

void functions_close(struct functions *functions)
{
    table_free(&functions->known, NULL);
    table_free(&functions->loads, NULL);
    table_free(&functions->sources, source_close);
}

ftrace_function functions_find_c(struct functions *functions, lua_State *L, lua_Debug *call,
                                 lua_CFunction code)
{
    uint64_t *known = table_at(&functions->known, (uintptr_t)code);
    if (!*known) {
        name_modules(functions, L);
        known = table_at(&functions->known, (uintptr_t)code);
        *known = *known ? *known : IS_NAMED_BY_CALLER;
    }
    if (*known == IS_NAMED_BY_CALLER) {
        lua_getinfo(L, "n", call);
        const char *name = call->name ? call->name : "(C function)";
        known = table_at(&functions->known, table_hash(name));
        if (!*known)
            *known = IS_KNOWN | adapter_define(name, ADAPTER_C_FILE, 0);
    }
    return (ftrace_function)*known;
}

static ftrace_function define(struct functions *functions, lua_State *L, lua_Debug *call,
                              uint64_t origin)
{
    int saved_errno = errno;
    uint64_t *slot = table_at(&functions->sources, origin);
    if (*slot && call->linedefined == 0)
        source_close((void *)(uintptr_t)*slot); /* the file may have been edited */
    if (!*slot || call->linedefined == 0)
        *slot = (uintptr_t)source_open(call->source);
    errno = saved_errno;
    const struct source *source = (const struct source *)(uintptr_t)*slot;
    char written[NAME_SIZE];
    const char *name = written;
    if (call->linedefined == 0) {
        name = "(main chunk)";
    } else if (!source_name(source, call->linedefined, written)) {
        lua_getinfo(L, "n", call);
        name = call->name;
    }
    const char *file = source_path(source) ? source_path(source) : call->short_src;
    return adapter_define(name && *name ? name : "(anonymous)", file, call->linedefined);
}

/* With the closure and the witnesses on top of the stack. Makes it the witness if there is none. */
static bool is_witnessed(lua_State *L, const void *address)
{
    lua_rawgetp(L, -1, address);
    bool has_witness = !lua_isnil(L, -1);
    lua_pop(L, 1);
    if (!has_witness) {
        lua_pushvalue(L, -2);
        lua_rawsetp(L, -2, address);
    }
    return has_witness;
}

/* An origin may be a chunk's whole text, too long to hash for each of its functions. */
static uint64_t hash_origin(struct functions *functions, lua_State *L, const char *origin)
{
    uint64_t *hash = table_at(&functions->known, (uintptr_t)origin);
    if (!is_witnessed(L, origin))
        *hash = table_hash(origin);
    return *hash;
}

/* With no witness, the prototype is still the one that was known if it has the same place, and
 * nothing has been loaded from there since. */
ftrace_function functions_find_lua(struct functions *functions, lua_State *L, lua_Debug *call)
{
    const void *prototype = ((const struct closure_head *)lua_topointer(L, -1))->prototype;
    lua_rawgeti(L, LUA_REGISTRYINDEX, functions->witnesses);
    if (is_witnessed(L, prototype))
        return (ftrace_function)*table_at(&functions->known, (uintptr_t)prototype);
    lua_getinfo(L, "S", call);
    uint64_t origin = hash_origin(functions, L, call->source);
    uint64_t loads = *table_at(&functions->loads, origin) += call->linedefined == 0;
    uint64_t place = table_mix(table_mix(origin, (uint64_t)call->linedefined),
                               loads << 32 | functions->unseen_loads) &
                     PLACE_HASH;
    uint64_t *known = table_at(&functions->known, (uintptr_t)prototype);
    if (!*known || (*known & PLACE_HASH) != place)
        *known = place | IS_KNOWN | define(functions, L, call, origin);
    return (ftrace_function)*known;
}
