/* Usage: shapes long|deep|bushy|threads N. Makes a trace of that shape and size. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile unsigned long sink;

void tick(void)
{
    sink++;
}

void step(int late)
{
    if (late)
        usleep(300);
    tick();
}

void descend(long levels)
{
    if (levels > 1)
        descend(levels - 1);
    sink++;
}

void right(long levels);

/* Every call has a stack of its own. */
void left(long levels)
{
    if (levels > 1) {
        left(levels - 1);
        right(levels - 1);
    }
}

void right(long levels)
{
    if (levels > 1) {
        left(levels - 1);
        right(levels - 1);
    }
}

void *work(void *levels)
{
    descend((long)levels);
    return NULL;
}

void work_in_thread(long levels)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (1 << 20) + levels * 128);
    pthread_t thread;
    pthread_create(&thread, &attributes, work, (void *)levels);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long size = atol(argv[2]);
    for (long i = 0; strcmp(argv[1], "long") == 0 && i < size / 2; i++)
        step(i == size / 3);
    for (long i = 0; strcmp(argv[1], "threads") == 0 && i < size; i++)
        work_in_thread(3);
    if (strcmp(argv[1], "deep") == 0)
        work_in_thread(size);
    if (strcmp(argv[1], "bushy") == 0)
        left(size);
    return 0;
}
