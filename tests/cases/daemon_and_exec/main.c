/* A daemon outlives the command, and then replaces itself three times. */
#include <unistd.h>

static volatile int leaves;

static void leaf(void)
{
    leaves++;
}

static void detach(void)
{
    if (daemon(1, 0) != 0)
        _exit(1);
    usleep(100000);
}

static void again(char *program, char *count)
{
    execl(program, program, count, (char *)0);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        detach();
    for (int i = 0; i < 100; i++)
        leaf();
    char *count = argc == 1 ? "xx" : argv[1] + 1;
    if (argc == 1 || *argv[1])
        again(argv[0], count);
    return 0;
}
