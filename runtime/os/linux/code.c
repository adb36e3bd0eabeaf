/* Makes and changes machine code. Where no page may be both writable and executable, as under
 * systemd's MemoryDenyWriteExecute, it writes as a debugger would, through /proc/self/mem. */
#include <fcntl.h>
#include <linux/membarrier.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "os.h"

enum { DIRECT = -1, LOWEST_ADDRESS = 1 << 16, SEARCH_STEPS = 256 };

static uintptr_t page_start(uintptr_t address)
{
    return address & -(uintptr_t)getauxval(AT_PAGESZ);
}

static bool map_within(uintptr_t hint, size_t size, uintptr_t lowest, uintptr_t highest,
                       struct code_range *range)
{
    int protection = PROT_READ | PROT_EXEC;
    uintptr_t start = (uintptr_t)linux_mapped(
        LINUX_CALL(mmap, page_start(hint), size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (start && start >= lowest && start <= highest) {
        *range = (struct code_range){start, start + size, protection};
        return true;
    }
    if (start)
        os_free((void *)start, size);
    return false;
}

bool os_allocate_code(size_t size, uintptr_t start, uintptr_t end, size_t reach,
                      struct code_range *range)
{
    uintptr_t lowest = end > reach + LOWEST_ADDRESS ? end - reach : LOWEST_ADDRESS;
    uintptr_t highest = start + reach - size;
    /* Wherever the kernel likes is near most libraries. Failing that, below the module comes before
     * above it, where a program's heap will grow. */
    if (map_within(0, size, lowest, highest, range))
        return true;
    for (uintptr_t below = size + LOWEST_ADDRESS; below < start - lowest; below += below / 4)
        if (map_within(start - below, size, lowest, highest, range))
            return true;
    /* Above a program, keep far from its heap, and above a library, far from the stack. */
    bool has_heap = (uintptr_t)LINUX_CALL(brk, 0) - start < reach;
    for (uintptr_t step = 0; end + step < highest; step += reach / SEARCH_STEPS)
        if (map_within(has_heap ? highest - step : end + step, size, lowest, highest, range))
            return true;
    return false;
}

static bool protect(const struct code_range *range, int protection)
{
    uintptr_t start = page_start(range->start);
    return LINUX_CALL(mprotect, start, range->end - start, protection) == 0;
}

void os_code_open(struct code_writer *writer, const struct code_range *range)
{
    *writer = (struct code_writer){.range = range, .handle = DIRECT};
    if ((writer->is_direct = protect(range, range->protection | PROT_WRITE)))
        return;
    writer->handle = LINUX_CALL(openat, AT_FDCWD, "/proc/self/mem", O_RDWR | O_CLOEXEC);
    writer->has_failed = writer->handle < 0;
}

static void write_directly(uintptr_t address, const void *bytes, size_t size)
{
    uint64_t word;
    size_t offset = address % sizeof word;
    if (size == 1) {
        *(volatile uint8_t *)address = *(const uint8_t *)bytes;
    } else if (offset + size <= sizeof word) {
        volatile uint64_t *place = (volatile uint64_t *)(address - offset);
        word = *place;
        memcpy((char *)&word + offset, bytes, size);
        *place = word;
    } else {
        memcpy((void *)address, bytes, size);
    }
#ifdef LINUX_MUST_PUBLISH_CODE
    linux_publish_code(address, size);
#endif
}

void os_code_write(struct code_writer *writer, uintptr_t address, const void *bytes, size_t size)
{
    if (writer->has_failed)
        return;
    if (writer->handle == DIRECT)
        write_directly(address, bytes, size);
    else if (LINUX_CALL(pwrite64, writer->handle, bytes, size, address) != (long)size)
        writer->has_failed = true;
}

/* Has every other thread drop the instructions that it has already fetched. Before Linux 4.16 this
 * fails, and they catch up at their next interrupt, such as the one that mprotect() sends. */
static void refetch_code(void)
{
    if (LINUX_CALL(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE) != 0 &&
        LINUX_CALL(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE) == 0)
        LINUX_CALL(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}

bool os_code_close(struct code_writer *writer)
{
#ifdef LINUX_MUST_PUBLISH_CODE
    linux_finish_publishing();
#endif
    if (!os_is_alone())
        refetch_code();
    if (writer->handle >= 0)
        LINUX_CALL(close, writer->handle);
    else if (!writer->has_failed)
        protect(writer->range, writer->range->protection);
    return !writer->has_failed;
}
