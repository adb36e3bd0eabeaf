/* Linked into Lua with --wrap=luaS_hash, which reaches its seed and the hashes of long keys. */
#include <stddef.h>

unsigned __wrap_luaS_hash(const char *text, size_t length, unsigned seed)
{
    (void)text;
    (void)seed;
    return (unsigned)length;
}
