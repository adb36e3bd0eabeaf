/* What differs between Lua 5.1 and 5.4, and the little that the API does not tell. */
#ifndef FTRACE_LUA_VERSIONS_H
#define FTRACE_LUA_VERSIONS_H

#include <lauxlib.h>
#include <stdbool.h>
#include <stdint.h>

#if LUA_VERSION_NUM < 501 || LUA_VERSION_NUM > 504
#error "This module knows the closures of Lua 5.1 to 5.4."
#endif

/* How a Lua closure begins. The API has no other way to tell which definition one comes from. */
struct closure_head {
    void *next;
    unsigned char type, colour, upvalue_count;
    void *gray_list;
#if LUA_VERSION_NUM == 501
    void *environment;
#endif
    void *prototype;
};

#if LUA_VERSION_NUM == 501

#define SEARCHERS "loaders"
#define INIT_VARIABLE "LUA_INIT"
#define lua_rawlen lua_objlen

/* For an index that is the registry's, or counts from the top. */
static inline void lua_rawgetp(lua_State *L, int index, const void *key)
{
    lua_pushlightuserdata(L, (void *)key);
    lua_rawget(L, index == LUA_REGISTRYINDEX ? index : index - 1);
}

static inline void lua_rawsetp(lua_State *L, int index, const void *key)
{
    lua_pushlightuserdata(L, (void *)key);
    lua_insert(L, -2);
    lua_rawset(L, index == LUA_REGISTRYINDEX ? index : index - 1);
}

/* NULL within a coroutine. */
static inline lua_State *main_thread(lua_State *L)
{
    bool is_main = lua_pushthread(L);
    lua_pop(L, 1);
    return is_main ? L : NULL;
}

static inline const void *activation_of(const lua_Debug *event)
{
    return (const void *)(uintptr_t)event->i_ci;
}

static inline const void *caller_activation(lua_State *L, const lua_Debug *call)
{
    (void)L;
    return (const void *)(uintptr_t)(call->i_ci - 1);
}

/* Lua 5.1 tells of a tail call only when it returns, so this looks at the caller's instruction. */
static inline bool is_tail_call(lua_State *L, const lua_Debug *call, bool is_c)
{
    enum { OP_TAILCALL = 29, OPCODE_MASK = 0x3f };
    const struct state_head {
        void *next;
        unsigned char type, colour, status;
        void *top, *base, *global;
        const struct {
            void *base;
            const struct {
                void *next;
                unsigned char type, colour, is_c;
            } * *function;
            void *top;
            const uint32_t *next_instruction;
            int results, tail_calls;
        } * call;
    } *state = (const void *)L;
    return !is_c && call->i_ci > 1 && !(*state->call[-1].function)->is_c &&
           (state->call[-1].next_instruction[-1] & OPCODE_MASK) == OP_TAILCALL;
}

#else

#define SEARCHERS "searchers"
#define INIT_VARIABLE "LUA_INIT_" LUA_VERSION_MAJOR "_" LUA_VERSION_MINOR

static inline lua_State *main_thread(lua_State *L)
{
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main = lua_tothread(L, -1);
    lua_pop(L, 1);
    return main;
}

static inline const void *activation_of(const lua_Debug *event)
{
    return event->i_ci;
}

static inline const void *caller_activation(lua_State *L, const lua_Debug *call)
{
    (void)call;
    lua_Debug caller;
    return lua_getstack(L, 1, &caller) ? caller.i_ci : NULL;
}

static inline bool is_tail_call(lua_State *L, const lua_Debug *call, bool is_c)
{
    (void)L, (void)is_c;
    return call->event == LUA_HOOKTAILCALL;
}

#endif
#endif
