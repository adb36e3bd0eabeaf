#include <stdio.h>
#include <sys/stat.h>

#include "record/subjects.h"

/* The kernel shows a process's program to those who may sample it. A kernel thread has none. */
bool subjects_everyone(uint32_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/exe", pid);
    struct stat theirs, ours;
    return stat(path, &theirs) == 0 && stat("/proc/self/exe", &ours) == 0 &&
           (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);
}
