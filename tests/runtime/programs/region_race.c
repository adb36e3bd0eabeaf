/* Regions come and go while another thread recurses. */
#include <ftrace.h>
#include <pthread.h>
#include <sched.h>

static volatile int is_done;
static volatile long rounds;

static void leaf(void) {}

static void branch(int depth)
{
    if (depth)
        branch(depth - 1);
    leaf();
}

static void *work(void *unused)
{
    for (; !is_done; rounds++)
        branch(5);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    for (int i = 0; i < 100; i++) {
        FTRACE_PROFILE {
            for (long seen = rounds; rounds < seen + 3;)
                sched_yield();
        }
    }
    is_done = 1;
    return pthread_join(thread, 0);
}
