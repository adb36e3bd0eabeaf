/* Where the runtime begins and ends, on Linux. */
#include <errno.h>

#include "elf_modules.h"
#include "heirs.h"
#include "in_line.h"
#include "interposers.h"
#include "late.h"
#include "os.h"
#include "runtime.h"

/* The shared runtime is linked with -z initfirst, so this precedes every other constructor, even
 * libc's: one library's constructor may call into a module whose own have yet to run. */
__attribute__((constructor(101))) static void start(int count, char **arguments, char **environment)
{
    (void)count;
    (void)arguments;
    int saved_errno = errno;
    linux_first_environment = environment;
    interposers_init();
    in_line_init();
    late_init();
    /* A sanitizer's stand-ins for libc are not ready yet. Modules will register themselves. */
    if (!linux_has_sanitizer())
        elf_register_modules();
    heirs_init();
    errno = saved_errno;
}

__attribute__((destructor(101))) static void stop(void)
{
    runtime_process_exits();
}
