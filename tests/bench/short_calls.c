/* Calls two functions by turns, each far shorter than a tick of the sampled clock. With an
 * argument, it calls only the function of that many parts. */
#include <stdlib.h>

static __attribute__((no_instrument_function, noinline)) void work(int rounds)
{
    static volatile unsigned long sink = 1;
    unsigned long value = sink;
    for (int i = 0; i < rounds; i++)
        value = value * value + 3;
    sink = value;
    __builtin_ia32_lfence(); /* or the processor would finish it during the next call */
}

static void one_part(void)
{
    work(100);
}

static void three_parts(void)
{
    work(300);
}

int main(int argc, char **argv)
{
    long only = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (int i = 0; i < 1000000; i++) {
        if (only != 3)
            one_part();
        if (only != 1)
            three_parts();
    }
    return 0;
}
