/* What the cases use of mmap(), on Windows. */
#include <windows.h>

#define MAP_FAILED NULL
#define PROT_NONE PAGE_NOACCESS
#define mmap(address, size, protection, flags, file, offset) \
    VirtualAlloc(address, size, MEM_RESERVE | MEM_COMMIT, protection)
