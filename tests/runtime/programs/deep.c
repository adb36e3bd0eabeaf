/* Recurses as deep as its argument says. */
#include <pthread.h>
#include <stdlib.h>

static volatile long unwound;

static void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    unwound++;
}

static void *worker(void *depth)
{
    descend((long)depth);
    return 0;
}

int main(int argc, char **argv)
{
    long depth = argc > 1 ? strtol(argv[1], 0, 10) : 1;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)depth * 64 + (1 << 20));
    return pthread_create(&thread, &attributes, worker, (void *)depth) || pthread_join(thread, 0) ||
           unwound != depth;
}
