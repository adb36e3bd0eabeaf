/* Prints what a process can see of itself and that a tracer might disturb. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static int leaf(int x)
{
    return x + 1;
}

int main(void)
{
    printf("errno %d\n", errno);
    int sum = 0;
    for (int i = 0; i < 100000; i++)
        sum = leaf(sum);
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strstr(line, "SigBlk") || strstr(line, "SigIgn") || strstr(line, "SigCgt") ||
            strstr(line, "Threads"))
            fputs(line, stdout);
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *entry; descriptors && (entry = readdir(descriptors));)
        puts(entry->d_name);
    return sum != 100000 || !status || fclose(status) || !descriptors || closedir(descriptors);
}
