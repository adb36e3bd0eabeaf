/* Changes code in place. A process that forbids it keeps its sites as they were compiled. */
#include <string.h>

#include "internal.h"

void os_code_open(struct code_writer *writer, const struct code_range *range)
{
    DWORD was = 0;
    bool is_open = VirtualProtect((void *)range->start, range->end - range->start,
                                  PAGE_EXECUTE_READWRITE, &was);
    *writer = (struct code_writer){range, (long)was, .is_direct = is_open, .has_failed = !is_open};
}

void os_code_write(struct code_writer *writer, uintptr_t address, const void *bytes, size_t size)
{
    if (writer->is_direct)
        memcpy((void *)address, bytes, size);
}

bool os_code_close(struct code_writer *writer)
{
    void *start = (void *)writer->range->start;
    size_t size = writer->range->end - writer->range->start;
    if (!writer->is_direct)
        return false;
    VirtualProtect(start, size, (DWORD)writer->handle, &(DWORD){0});
    FlushInstructionCache(GetCurrentProcess(), start, size);
    FlushProcessWriteBuffers(); /* which interrupts every processor that runs a thread of ours */
    return true;
}
