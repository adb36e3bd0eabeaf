#include "memory_place.h"

#include <sys/mman.h>

#include "os.h"

/* Under MCL_FUTURE a new mapping is locked and filled. One page is, then, and grows once it is
 * unlocked. */
void *memory_place(void *address, size_t size, int descriptor, size_t offset)
{
    int kind = descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    void *seed = linux_mapped(
        LINUX_CALL(mmap, 0, 1, PROT_READ | PROT_WRITE, kind | MAP_NORESERVE, descriptor, offset));
    if (!seed)
        return NULL;
    LINUX_CALL(munlock, seed, 1);
    LINUX_CALL(madvise, seed, 1, MADV_DONTDUMP);
    void *memory = linux_mapped(
        LINUX_CALL(mremap, seed, 1, size, MREMAP_MAYMOVE | (address ? MREMAP_FIXED : 0), address));
    if (!memory)
        os_free(seed, 1);
    return memory;
}
