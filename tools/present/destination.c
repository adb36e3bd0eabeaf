#include "present/destination.h"

#include <string.h>

#include "present/message.h"

struct destination destination_choose(const char *path, const struct trace *input)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return (struct destination){path, .stream = stdout};
    for (size_t i = 0; i < input->files.count; i++)
        if (destination_is(path, input->files.items[i].path))
            die("%s is the trace itself. Give -o another name.", path);
    return destination_open(path);
}
