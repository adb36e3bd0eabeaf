#include <direct.h>
#include <errno.h>

#include "analysis/cache_place.h"
#include "base/memory.h"

char *cache_place_home(void)
{
    const char *home = getenv("LOCALAPPDATA");
    return home && *home ? memory_format("%s", home) : NULL;
}

/* A new folder inherits the rights of the user's profile. */
bool cache_place_prepare(const char *folder)
{
    return _mkdir(folder) == 0 || errno == EEXIST;
}

const char *cache_place_program(void)
{
    return _pgmptr;
}
