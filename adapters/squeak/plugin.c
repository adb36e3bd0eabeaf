/* A plugin for Squeak's VMs. A primitive without arguments that leaves the stack alone answers its
 * receiver, so this needs no header, and suits every size of word. */
#include <stdint.h>

#include "common/adapter.h"

ADAPTER_EXPORT const char *getModuleName(void)
{
    return "FtracePlugin";
}

ADAPTER_EXPORT intptr_t setInterpreter(void *interpreter)
{
    (void)interpreter;
    return true;
}

ADAPTER_EXPORT intptr_t primitiveStart(void)
{
    ftrace_start();
    return 0;
}

ADAPTER_EXPORT intptr_t primitiveStop(void)
{
    ftrace_stop();
    return 0;
}

/* Being loaded is enough: the VM's last resort is dlopen() of this library's soname. */
void ftrace_adapter_boot(const char *path, char **arguments)
{
    (void)path, (void)arguments;
}
