/* Does what each line of its input says, and answers when it has:
 *   work N   calls leaf() N times      scribble BYTE   overwrites the memory shared with the
 * recorder fork     goes on in a child        crash           aborts, two frames deep */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long leaves;

static void leaf(void)
{
    leaves++;
}
static void crash(void)
{
    abort();
}

static void work(long calls)
{
    while (calls-- > 0)
        leaf();
}

/* A negative byte stands for noise, in the pool alone. */
static void scribble(int byte)
{
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest;
        unsigned char *start = (unsigned char *)strtoul(line, &rest, 16);
        size_t size = strtoul(rest + 1, NULL, 16) - (size_t)start;
        int is_pool = size > (64 << 20);
        if (!strstr(line, "/SYSV") || (byte < 0 && !is_pool))
            continue;
        for (size_t i = is_pool ? 32 << 20 : 0; i < (is_pool ? 33 << 20 : size); i++)
            start[i] = (unsigned char)(byte < 0 ? (i * 2654435761U) >> 13 : (unsigned)byte);
    }
    if (maps)
        fclose(maps);
}

int main(void)
{
    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        long number = strtol(line + strcspn(line, " "), NULL, 10);
        if (*line == 'w')
            work(number);
        else if (*line == 's')
            scribble((int)number);
        else if (*line == 'c')
            crash();
        else if (fork() != 0)
            return wait(NULL) < 0;
        printf("%ld\n", leaves);
        fflush(stdout);
    }
    return 0;
}
