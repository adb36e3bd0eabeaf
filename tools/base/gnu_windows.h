/* What portable code takes from glibc and MinGW lacks. The build includes it in each file of
 * record/ and sample/. */
#ifndef FTRACE_BASE_GNU_WINDOWS_H
#define FTRACE_BASE_GNU_WINDOWS_H

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The performance counter runs on while the machine sleeps. */
#define CLOCK_BOOTTIME CLOCK_MONOTONIC

/* No thread gets a signal. */
typedef int sigset_t;
#define sigfillset(set) ((void)(set))
#undef pthread_sigmask
#define pthread_sigmask(how, set, old) ((void)(set), (void)(old))

#define unsetenv(name) _putenv(name "=")

/* sample/windows/tree.c */
void twalk_r(const void *root, void (*visit)(const void *node, VISIT when, void *context),
             void *context);
void tdestroy(void *root, void (*free_key)(void *key));

static inline char *basename(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return (char *)name;
}

static inline void *memmem(const void *text, size_t size, const void *part, size_t part_size)
{
    for (size_t at = 0; at + part_size <= size; at++)
        if (memcmp((const char *)text + at, part, part_size) == 0)
            return (char *)text + at;
    return NULL;
}

#endif
