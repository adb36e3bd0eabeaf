/* Built without the plugin's `args` option. It prints what the C library gave it. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **words)
{
    char buffer[16];
    const char *volatile bad = (const char *)8;
    int missing = open("no such file", O_RDONLY), error = errno;
    if (access(bad, R_OK) == 0)
        return 1;
    int zeros = open("/dev/zero", O_RDONLY);
    long size = read(zeros, buffer, sizeof buffer - (size_t)count);
    void *volatile memory = malloc(5000000000 * (size_t)count / 1000000);
    free(memory);
    printf("%d %d %d %ld %s %.2f\n", missing, error == ENOENT, zeros, size, getenv(words[1]),
           cbrt(4.0 * count));
}
