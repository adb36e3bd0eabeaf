/* A timer's handler, on an alternate stack above the frames that it interrupts, jumps out of a
 * stream of short calls, and so out of the middle of many a hook. */
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static sigjmp_buf landing;
static volatile long spins, recovered;

static void leaf(void)
{
    spins++;
}
static void escape(void)
{
    siglongjmp(landing, 1);
}
static void recover(void)
{
    recovered++;
}

static void on_alarm(int number)
{
    (void)number;
    escape();
}

static void spin(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 150}}, 0);
    for (;;)
        leaf();
}

static void attempt(void)
{
    if (sigsetjmp(landing, 1) == 0)
        spin();
    recover();
}

int main(void)
{
    char memory[128 * 1024];
    struct sigaction action = {.sa_handler = on_alarm, .sa_flags = SA_ONSTACK};
    if (sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, 0) != 0 ||
        sigaction(SIGALRM, &action, 0) != 0)
        return 1;
    for (int i = 0; i < 300; i++)
        attempt();
    return recovered != 300;
}
