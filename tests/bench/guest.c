/* Makes 10,000,000 calls: of a native function or, given an argument, of a guest one. */
#include <ftrace.h>

enum { CALLS = 10000000 };

static __attribute__((noinline, no_instrument_function)) void body(void)
{
    __asm__ volatile("");
}

static void native(void)
{
    body();
}

int main(int argc, char **argv)
{
    ftrace_function guest = ftrace_define(argv[0], "", 0);
    for (int i = 0; argc > 1 && i < CALLS; i++) {
        ftrace_enter(guest);
        body();
        ftrace_exit(guest);
    }
    for (int i = 0; argc == 1 && i < CALLS; i++)
        native();
    return 0;
}
