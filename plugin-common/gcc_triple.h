/* Tells GCCs of one version apart by what they were configured to compile for. */
#ifndef FTRACE_PLUGIN_GCC_TRIPLE_H
#define FTRACE_PLUGIN_GCC_TRIPLE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ftrace_gcc_triple {
    char text[128]; /* empty for a native compiler configured without --target */
};

static inline struct ftrace_gcc_triple ftrace_gcc_triple_in(const char *configuration)
{
    struct ftrace_gcc_triple triple = {""};
    const char *option = strstr(configuration, " --target=");
    if (option)
        sscanf(option, " --target=%127s", triple.text);
    return triple;
}

/* The command that the user ran, for messages. */
static inline const char *ftrace_gcc_driver(void)
{
    const char *driver = getenv("COLLECT_GCC");
    return driver ? driver : "/path/to/this/gcc";
}

#endif
