/* Threads that share a list of jobs. None starts until it is needed. */
#ifndef FTRACE_RECORD_CREW_H
#define FTRACE_RECORD_CREW_H

#include <stdbool.h>
#include <stddef.h>

struct crew_work {
    void (*job)(void *context, size_t index);
    size_t count;
    /* Called over and over by the caller's thread, which sleeps instead once it returns false. */
    bool (*meanwhile)(void *context);
    void *context;
};

/* NULL if there is only one processor. */
struct crew *crew_open(void);
/* Returns when all the jobs are done; or at once with false, if no thread can be started. */
bool crew_run(struct crew *crew, const struct crew_work *work);
void crew_close(struct crew *crew);

#endif
