#include "libcalls/backtrace.h"

#include <execinfo.h>

#include "libcalls/layout.h"
#include "os.h"

/* The first is that of our own frame. */
static int keep_the_programs(void **to, int size, void *const *from, int count)
{
    int kept = 0;
    for (int i = 1; i < count && kept < size; i++)
        if ((uintptr_t)from[i] - (uintptr_t)landing_code >= (uintptr_t)LANDINGS * LANDING_SIZE)
            to[kept++] = from[i];
    return kept;
}

int backtrace_without_landings(void **addresses, int size)
{
    enum { NEARBY = 64 };
    if (size <= 0)
        return 0;
    /* At most every second frame is a landing. */
    void *nearby[NEARBY];
    int room = size < INT32_MAX / 2 ? 2 * size + 1 : size;
    size_t bytes = (size_t)room * sizeof *addresses;
    void **all = room <= NEARBY ? nearby : os_allocate(bytes);
    int count = all ? backtrace(all, room) : backtrace(addresses, size);
    count = keep_the_programs(addresses, size, all ? all : addresses, count);
    if (all && all != nearby)
        os_free(all, bytes);
    return count;
}
