/* deep DEPTH CALLS: makes that many calls at the bottom of a recursion. */
#include <pthread.h>
#include <stdlib.h>

static volatile long sink;
static long depth, calls;

static __attribute__((noinline)) void leaf(void)
{
    sink++;
}

static __attribute__((noinline)) void down(long left) /* NOLINT(misc-no-recursion) */
{
    if (left)
        down(left - 1);
    for (long i = 0; !left && i < calls; i++)
        leaf();
    sink++;
}

static void *descend(void *unused)
{
    down(depth - 1);
    return unused;
}

/* A thread can have a large stack, whatever the limit is. */
int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    depth = strtol(argv[1], NULL, 10);
    calls = strtol(argv[2], NULL, 10);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)depth * 128 + (1 << 20));
    return pthread_create(&thread, &attributes, descend, NULL) || pthread_join(thread, NULL);
}
