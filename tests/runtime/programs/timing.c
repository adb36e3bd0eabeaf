/* Frames left by longjmp, a suspended fiber and a long sleep, each beside a wait that must not be
 * charged to it. Prints how long each took by the system's clock, from outside. */
#include <setjmp.h>
#include <stdio.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static jmp_buf landing;
static ucontext_t host, guest;
static char stack[128 * 1024];

__attribute__((no_instrument_function)) static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void bail(void)
{
    usleep(20000);
    longjmp(landing, 1);
}

static void fiber(void)
{
    usleep(20000);
    swapcontext(&guest, &host);
}

/* Longer than 32 bits of any cycle counter over 2 GHz. */
static void nap(void)
{
    usleep(2200000);
}

int main(void)
{
    static long start, in_fiber;
    start = now();
    if (setjmp(landing) == 0)
        bail();
    printf("bail 20000000 %ld\n", now() - start);
    getcontext(&guest);
    guest.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    guest.uc_link = &host;
    makecontext(&guest, fiber, 0);
    for (volatile int i = 0; i < 2; i++) {
        usleep(100000);
        start = now();
        swapcontext(&host, &guest);
        in_fiber += now() - start;
    }
    printf("fiber 20000000 %ld\n", in_fiber);
    start = now();
    nap();
    printf("nap 2200000000 %ld\n", now() - start);
    return 0;
}
