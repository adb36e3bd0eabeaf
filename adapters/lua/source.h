/* Reads a function's name from the line that defines it. Lua keeps no such name: it knows only what
 * one caller called the function, and nothing at all after a tail call or a call from C. */
#ifndef FTRACE_LUA_SOURCE_H
#define FTRACE_LUA_SOURCE_H

#include <stdbool.h>
#include <stddef.h>

#include "common/adapter.h"

struct source;

/* `origin` is lua_Debug's `source`: "@path", "=label", or the chunk's own text. */
struct source *source_open(const char *origin);
void source_close(void *source);

/* The absolute path, or NULL if the chunk is not from a file that can be found. */
const char *source_path(const struct source *source);

/* Gives "" for an anonymous function. False if the line is missing, or does not define exactly one
 * function. */
bool source_name(const struct source *source, int line, char name[NAME_SIZE]);

#endif
