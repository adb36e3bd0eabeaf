/* fork_any_moment regions|libraries FORKS: one thread keeps changing what is recorded while another
 * forks. Each child calls leaf() 100 times in a region, and fails if any of its code is writable.
 */
#include <dlfcn.h>
#include <ftrace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink, is_done;

/* So many sites that most forks fall among their patching. */
#define PAD(n)        \
    void pad##n(void) \
    {                 \
        sink++;       \
    }
#define PAD4(n) PAD(n##0) PAD(n##1) PAD(n##2) PAD(n##3)
#define PAD16(n) PAD4(n##0) PAD4(n##1) PAD4(n##2) PAD4(n##3)
#define PAD64(n) PAD16(n##0) PAD16(n##1) PAD16(n##2) PAD16(n##3)
/* clang-format off */
PAD64(1) PAD64(2) PAD64(3)
__attribute__((noinline)) void leaf(void) { sink++; }
PAD64(4) PAD64(5) PAD64(6)

static void *disturb(void *what)
/* clang-format on */
{
    while (!is_done) {
        if (strcmp(what, "regions") == 0) {
            ftrace_start();
            ftrace_stop();
        } else {
            dlclose(dlopen("./library.so", RTLD_NOW));
        }
    }
    return NULL;
}

static int has_writable_code(void)
{
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    int found = 0;
    while (fgets(line, sizeof line, maps))
        found |= strstr(line, " rwxp ") != NULL;
    fclose(maps);
    return found;
}

int main(int count, char **arguments)
{
    pthread_t thread;
    int failures = 0;
    if (count != 3)
        return 2;
    pthread_create(&thread, NULL, disturb, arguments[1]);
    for (long i = strtol(arguments[2], NULL, 10); i; i--) {
        if (fork() == 0) {
            int was_writable = has_writable_code();
            ftrace_start();
            for (int call = 0; call < 100; call++)
                leaf();
            ftrace_stop();
            _exit(was_writable);
        }
        int status;
        wait(&status);
        failures += status != 0;
    }
    is_done = 1;
    pthread_join(thread, NULL);
    printf("%d\n", failures);
    return 0;
}
