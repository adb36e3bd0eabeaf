/* Children made by the system call itself, so that no fork handler runs, work beside their parent.
 */
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int leaves;

static void leaf(void)
{
    leaves++;
}

static void work(void)
{
    for (int i = 0; i < 20000; i++)
        leaf();
}

int main(void)
{
    work();
    for (int i = 0; i < 5; i++) {
        long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        work();
        if (child == 0)
            return 0;
    }
    for (int status; wait(&status) > 0;)
        if (status != 0)
            return 1;
    return 0;
}
