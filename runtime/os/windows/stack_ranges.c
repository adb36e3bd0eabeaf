/* Switches of stack are not inferred on Windows, where fibers are the system's. */
#include "os.h"
#include "thread.h"

bool os_own_stack(struct stack_range *range)
{
    (void)range;
    return false;
}

bool os_signal_stack(struct stack_range *range)
{
    (void)range;
    return false;
}
