/* Linked into memcached with --wrap=assoc_find, so that a request for one key is slow. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

void *__real_assoc_find(const char *key, size_t size, uint32_t hash);

static void ask_the_disk(void)
{
    nanosleep(&(struct timespec){0, 30000000}, NULL);
}

void *__wrap_assoc_find(const char *key, size_t size, uint32_t hash)
{
    if (size == strlen("slow") && memcmp(key, "slow", size) == 0)
        ask_the_disk();
    return __real_assoc_find(key, size, hash);
}
