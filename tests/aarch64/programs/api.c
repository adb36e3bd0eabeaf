/* Counts, regions and guest frames, while another thread runs the sites that they switch. */
#include <ftrace.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

/* Enough that the functions below get ids too wide for one instruction. */
enum { GUESTS = 17000 };

static atomic_int is_done;
static volatile int value;

static void busy(void)
{
    value++;
}

static void *run(void *unused)
{
    while (!is_done)
        busy();
    return unused;
}

static void work(ftrace_function guest)
{
    ftrace_enter(guest);
    ftrace_exit(guest);
}

int main(void)
{
    ftrace_function guest = 0;
    for (int i = 0; i < GUESTS; i++) {
        char name[16];
        snprintf(name, sizeof name, "guest%d", i);
        guest = ftrace_define(name, "script", 1);
    }
    ftrace_count_begin();
    for (int i = 0; i < 7; i++)
        work(guest);
    ftrace_count_end();
    FTRACE_ASSERT_CALLS("work", 7);
    FTRACE_ASSERT_CALLS("guest16999", 7);

    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    for (int i = 0; i < 20; i++) {
        work(guest);
        FTRACE_PROFILE {
            work(guest);
        }
    }
    is_done = 1;
    return pthread_join(thread, NULL);
}
