/* In each of many new processes, two threads make the first call into the runtime together. */
#include <ftrace.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int ready, failures;

static void *define(void *name)
{
    for (ready++; ready < 2;)
        continue;
    failures += !ftrace_define(name, "script", 1);
    return NULL;
}

int main(void)
{
    for (int status, i = 0; i < 100; i++) {
        if (fork() == 0) {
            pthread_t other;
            pthread_create(&other, NULL, define, "one");
            define("other");
            pthread_join(other, NULL);
            _exit(failures);
        }
        wait(&status);
        if (status)
            return 1;
    }
    return 0;
}
