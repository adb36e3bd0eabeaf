/* Under `record --guest`, gets into the `lua` command as its start-up code. The variable for that
 * is set in this process alone, and is as it was again before anything can read it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/adapter.h"
#include "common/table.h"
#include "lua/module.h"
#include "lua/profiler.h"
#include "lua/versions.h"

static char *users_value;

/* -E makes Lua ignore the environment. */
static bool ignores_environment(char **arguments)
{
    for (char **word = arguments + 1; *word && **word == '-' && (*word)[1] && (*word)[1] != '-';
         word++) {
        if (strcmp(*word, "-E") == 0)
            return true;
        word += (strcmp(*word, "-e") == 0 || strcmp(*word, "-l") == 0) && word[1];
    }
    return false;
}

void ftrace_adapter_boot(const char *path, char **arguments)
{
    if (ignores_environment(arguments)) {
        ftrace_missed();
        return;
    }
    char *code = allocate(4 * strlen(path) + 100), *end = stpcpy(code, "return package.loadlib('");
    for (; *path; path++)
        end += sprintf(end, "\\%03d", (unsigned char)*path);
    stpcpy(end, "', 'ftrace_lua_boot')()");
    const char *value = getenv(INIT_VARIABLE);
    users_value = value ? strdup(value) : NULL;
    setenv(INIT_VARIABLE, code, 1);
    free(code);
}

/* As lua.c would have. */
static void run_users_code(lua_State *L)
{
    const char *name = users_value ? "=" INIT_VARIABLE : "=LUA_INIT", *code = getenv(name + 1);
    if (!code)
        return;
    if (*code == '@' ? luaL_loadfile(L, code + 1) : luaL_loadbuffer(L, code, strlen(code), name))
        lua_error(L);
    lua_call(L, 0, 0);
}

/* The last searcher, so a module of the user's own comes first. */
static int search(lua_State *L)
{
    if (strcmp(luaL_checkstring(L, 1), "ftrace") != 0)
        return 0;
    lua_pushcfunction(L, luaopen_ftrace);
    return 1;
}

ADAPTER_EXPORT int ftrace_lua_boot(lua_State *L)
{
    if (users_value)
        setenv(INIT_VARIABLE, users_value, 1);
    else
        unsetenv(INIT_VARIABLE);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, SEARCHERS);
    lua_pushcfunction(L, search);
    lua_rawseti(L, -2, (int)lua_rawlen(L, -2) + 1);
    profiler_open(L);
    run_users_code(L);
    profiler_watch_always(L);
    return 0;
}
