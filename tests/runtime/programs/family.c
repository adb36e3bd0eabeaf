/* family GUESTS FORKS: children use the functions that their parent defined, and each defines one
 * of its own, which has the id of the parent's next. The last child outlives the parent. */
#include <ftrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void call(ftrace_function function)
{
    ftrace_enter(function);
    ftrace_exit(function);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    ftrace_function last = 0;
    for (long i = strtol(arguments[1], NULL, 10); i; i--)
        last = ftrace_define("inherited", "script", (int)i);
    for (long i = strtol(arguments[2], NULL, 10); i; i--) {
        if (fork() == 0) {
            call(ftrace_define("childs", "script", 0));
            call(last);
            _exit(0);
        }
        wait(NULL);
    }
    pid_t parent = getpid();
    if (fork() == 0) {
        while (getppid() == parent)
            usleep(1000);
        usleep(200000); /* for the recorder to forget the parent */
        call(last);
        _exit(0);
    }
    call(ftrace_define("parents", "script", 0));
    return 0;
}
