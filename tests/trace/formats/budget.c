/* What format 2 added: a deep stack over several blocks, a demoted function, and samples. */
#include <unistd.h>

static volatile long sink;

static __attribute__((noinline)) void tiny(void)
{
    sink++;
}

static __attribute__((noinline)) void down(int left) /* NOLINT(misc-no-recursion) */
{
    if (left) {
        down(left - 1);
    } else {
        sleep(2);
        for (long i = 0; i < 20000000; i++)
            tiny();
    }
    sink++;
}

int main(void)
{
    down(99);
}
