/* Included first, so that Lua's source is the same program on Linux and on Windows: it otherwise
 * sizes buffers by BUFSIZ, and uses other system calls. */
#include <stdio.h>

#undef BUFSIZ
#define BUFSIZ 512
#define LUA_ANSI
