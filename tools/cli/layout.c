#include "cli/layout.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "present/message.h"
#include "present/system.h"

char *layout_find(const char *folder, const char *name)
{
    char *prefix = system_own_path();
    if (!prefix)
        die("cannot find where ftrace is installed: %s.", strerror(errno));
    for (int level = 0; level < 2; level++) {
        size_t length = (size_t)(text_base_name(prefix) - prefix);
        prefix[length ? length - 1 : 0] = 0;
    }
    char *path = memory_format("%s/%s%s%s", prefix, folder, *name ? "/" : "", name);
    free(prefix);
    if (!system_exists(path))
        die("%s is missing. Install ftrace again, and keep bin, lib and include together.", path);
    return path;
}
