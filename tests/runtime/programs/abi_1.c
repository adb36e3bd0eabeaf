/* The source of abi_1.s. */
#include <pthread.h>

static volatile int sink;

__attribute__((weak)) void new_leaf(void);

static inline void leaf(void)
{
    sink++;
}

__attribute__((noinline)) static void middle(void)
{
    leaf();
    leaf();
    if (new_leaf)
        new_leaf();
}

static void *work(void *unused)
{
    for (int i = 0; i < 300000; i++)
        middle();
    return unused;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    return pthread_join(other, NULL);
}
