/* Traced functions that spend known times in their own code and in the plain library's. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plain.h"

static volatile unsigned sink;

static void own(void)
{
    SPIN_FOR(100);
}

static void delegate(void)
{
    plain_apple(100);
    usleep(50000);
    plain_melon(200);
}

static void brief(void)
{
    sink = plain_brief(sink);
}

static void tiny(void)
{
    sink++;
}

static void *worker(void *unused)
{
    plain_melon(100);
    return unused;
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    if (strcmp(mode, "brief") == 0) {
        for (int i = 0; i < 1000000; i++)
            brief();
    } else if (strcmp(mode, "tiny") == 0) {
        for (int i = 0; i < 4000000; i++)
            tiny();
    } else if (strcmp(mode, "family") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
        if (fork() == 0) {
            plain_apple(100);
            execl(arguments[0], arguments[0], NULL);
        }
        wait(NULL);
    } else if (strcmp(mode, "killed") == 0) {
        plain_apple(100);
        raise(SIGKILL);
    } else {
        own();
        delegate();
    }
    return 0;
}
