#include <windows.h>

#include "base/processors.h"

size_t processor_count(void)
{
    DWORD_PTR allowed, present;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) || !allowed)
        return 1;
    return (size_t)__builtin_popcountll(allowed);
}
