/* OProfile's libopagent, version 1.0. As there, failure is -1 with errno set. */
#include <errno.h>

#include "bridge.h"

static int check(const void *agent)
{
    if (agent)
        return 0;
    errno = EINVAL;
    return -1;
}

BRIDGE_EXPORT void *op_open_agent(void)
{
    static char agent;
    return &agent;
}

BRIDGE_EXPORT int op_close_agent(void *agent)
{
    return check(agent);
}

/* `code` is only a copy of the bytes, and may be NULL: `address` is where they run. */
BRIDGE_EXPORT int op_write_native_code(void *agent, const char *name, uint64_t address,
                                       const void *code, unsigned size)
{
    (void)code;
    if (agent && ftrace_code_load)
        ftrace_code_load(name, (const void *)(uintptr_t)address, size);
    return check(agent);
}

/* Sampled rows are whole functions, so lines are of no use. */
BRIDGE_EXPORT int op_write_debug_line_info(void *agent, const void *code, size_t count,
                                           const void *lines)
{
    (void)code, (void)count, (void)lines;
    return check(agent);
}

BRIDGE_EXPORT int op_unload_native_code(void *agent, uint64_t address)
{
    if (agent && ftrace_code_unload)
        ftrace_code_unload((const void *)(uintptr_t)address);
    return check(agent);
}

BRIDGE_EXPORT int op_major_version(void)
{
    return 1;
}

BRIDGE_EXPORT int op_minor_version(void)
{
    return 0;
}
