/* Lua and Duktape seed their hashes and random numbers with addresses and the time, so no two runs
 * make quite the same calls. Linked with --wrap for each of these, they do. */
#include <stddef.h>
#include <sys/mman.h>
#include <sys/time.h>

#define UNSEEN __attribute__((no_instrument_function, no_profile_instrument_function))
#define HEAP_ADDRESS ((void *)0x200000000)

void *__real_malloc(size_t size);
void __real_free(void *block);

/* Lua makes its seed with this. Its string table calls the real one, from within the same file. */
UNSEEN unsigned __wrap_luaS_hash(void)
{
    return 1;
}

UNSEEN int __wrap_gettimeofday(struct timeval *time)
{
    *time = (struct timeval){1, 0};
    return 0;
}

/* Duktape's first block is its heap. */
UNSEEN void *__wrap_malloc(size_t size)
{
    static int calls;
    return calls++ ? __real_malloc(size)
                   : mmap(HEAP_ADDRESS, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}

UNSEEN void __wrap_free(void *block)
{
    if (block != HEAP_ADDRESS)
        __real_free(block);
}
