/* Takes lines of "VARIABLE CALLS VALUE", and for each is recorded as that setting says, while
 * another thread runs on. It answers each line when it has detached. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hook_abi.h"

static volatile int sink, is_done;

__attribute__((noinline)) void inside(void)
{
    sink++;
}

__attribute__((noinline)) void outside(void)
{
    sink++;
}

__attribute__((noinline)) void background(void)
{
    sink++;
}

static void *run_on(void *unused)
{
    while (!is_done)
        background();
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_on, NULL);
    unsigned char before[16];
    memcpy(before, (const void *)inside, sizeof before);
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        const char *variable = strtok(line, " ");
        long calls = strtol(strtok(NULL, " "), NULL, 10);
        setenv(variable, strtok(NULL, "\n"), 1);
        outside();
        int is_attached = __ftrace_attach();
        for (long i = 0; i < calls; i++)
            inside();
        __ftrace_detach();
        outside();
        unsetenv(variable);
        /* Its site is off again. */
        printf("%d\n", is_attached && memcmp(before, (const void *)inside, 5) == 0);
        fflush(stdout);
    }
    is_done = 1;
    return pthread_join(thread, NULL);
}
