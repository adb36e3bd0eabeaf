/* Requests of known sizes. The seventh is slow, and learns its status only at its end. */
#include <ftrace.h>
#include <stdio.h>
#include <time.h>

static volatile int sink;

static void step(void)
{
    sink++;
}

static void nap(void)
{
    struct timespec length = {0, 60000000};
    nanosleep(&length, NULL);
}

static void handle(int request)
{
    char id[16];
    snprintf(id, sizeof id, "r%d", request);
    ftrace_annotate("request", id);
    ftrace_annotate_int("size", request * 1024L);
    {
        FTRACE_ZONE("steps");
        ftrace_annotate_int("count", request);
        for (int i = 0; i < request; i++)
            step();
    }
    if (request == 7)
        nap();
    ftrace_counter("queue", 10 - request);
    ftrace_annotate("status", request % 3 ? "ok" : "</script><b>\"failed\"\n\033[31m\xff");
}

int main(void)
{
    for (int request = 1; request <= 10; request++)
        handle(request);
    return 0;
}
