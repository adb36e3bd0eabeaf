#include "internal.h"
#include "thread.h"

bool os_own_stack(struct stack_range *range)
{
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    *range = (struct stack_range){low, high - low};
    return true;
}

/* A handler of exceptions runs on the stack that raised one. */
bool os_signal_stack(struct stack_range *range)
{
    (void)range;
    return false;
}
