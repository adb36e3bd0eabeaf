/* Calls inside() 10 times in regions of every shape, and outside() only outside them. */
#include <ftrace.h>
#include <pthread.h>
#include <setjmp.h>

static jmp_buf landing;

static void inside(void) {}
static void outside(void) {}
static void bail(void)
{
    longjmp(landing, 1);
}

static int leave_by_return(void)
{
    FTRACE_PROFILE {
        inside();
        return 0;
    }
    return 1;
}

static void begin_deep(int depth)
{
    if (depth)
        begin_deep(depth - 1);
    else
        ftrace_start();
    inside();
}

static void end_deep(int depth)
{
    if (depth)
        end_deep(depth - 1);
    else
        ftrace_stop();
    outside();
}

static void *in_thread(void *unused)
{
    FTRACE_PROFILE {
        inside();
    }
    outside();
    return unused;
}

int main(void)
{
    outside();
    FTRACE_PROFILE {
        FTRACE_PROFILE {
            inside();
        }
        inside();
        break;
    }
    outside();
    int failed = leave_by_return();
    outside();
    begin_deep(3);
    end_deep(2);
    ftrace_stop(); /* one too many does nothing */
    if (setjmp(landing) == 0) {
        ftrace_start();
        bail();
    }
    inside();
    ftrace_stop();
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, 0, in_thread, 0);
        pthread_join(thread, 0);
    }
    return failed;
}
