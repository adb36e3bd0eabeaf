#include "record/target.h"

#include <string.h>

char *target_snapshot_path(const struct target *target, unsigned number)
{
    static const char suffix[] = ".ftrace";
    size_t length = strlen(target->path), suffix_length = sizeof suffix - 1;
    if (length > suffix_length && strcmp(target->path + length - suffix_length, suffix) == 0)
        length -= suffix_length;
    return memory_format("%.*s.%u%s", (int)length, target->path, number, suffix);
}
