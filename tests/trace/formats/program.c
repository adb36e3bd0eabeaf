/* A little of everything: a guest frame, a sleep, a jump, and frames that never return. */
#include <ftrace.h>
#include <setjmp.h>
#include <unistd.h>

static jmp_buf landing;

static void leaf(void) {}

static void quit(void)
{
    _exit(0);
}

static void bail(void)
{
    usleep(10000);
    longjmp(landing, 1);
}

static void attempt(void)
{
    ftrace_function script = ftrace_define("script", "script.txt", 1);
    ftrace_enter(script);
    for (int i = 0; i < 10; i++)
        leaf();
    ftrace_exit(script);
    if (setjmp(landing) == 0)
        bail();
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        attempt();
    quit();
}
