#include <sys/stat.h>
#include <unistd.h>

#include "analysis/cache_place.h"
#include "base/memory.h"

char *cache_place_home(void)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *folder = chosen && *chosen == '/' ? memory_format("%s", chosen)
                   : home && *home == '/'   ? memory_format("%s/.cache", home)
                                            : NULL;
    /* Under sudo, the home may be another user's. */
    struct stat status;
    const char *known = folder && access(folder, F_OK) == 0 ? folder : home;
    if (folder && known && stat(known, &status) == 0 && status.st_uid == geteuid()) {
        mkdir(folder, 0700);
        return folder;
    }
    free(folder);
    return NULL;
}

bool cache_place_prepare(const char *folder)
{
    struct stat status;
    mkdir(folder, 0700);
    return stat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

const char *cache_place_program(void)
{
    return "/proc/self/exe";
}
