/* Threads that have the same stack in turn all jump, to a copy of their jmp_buf. */
#include <pthread.h>
#include <setjmp.h>
#include <string.h>

static volatile int recovered;

static void recover(void)
{
    recovered++;
}

static void bail(jmp_buf landing)
{
    jmp_buf copy;
    memcpy(copy, landing, sizeof copy);
    longjmp(copy, 1);
}

static void attempt(void)
{
    jmp_buf landing;
    if (setjmp(landing) == 0)
        bail(landing);
    recover();
}

static void *worker(void *unused)
{
    for (int i = 0; i < 3000; i++)
        attempt();
    return unused;
}

int main(void)
{
    for (int i = 0; i < 40; i++) {
        pthread_t thread;
        if (pthread_create(&thread, 0, worker, 0) != 0 || pthread_join(thread, 0) != 0)
            return 1;
    }
    return recovered != 120000;
}
