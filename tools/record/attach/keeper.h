/* The process that attaches and detaches for the recorder. It is in a session of its own and takes
 * no signal, so however the recorder ends, it finishes what it has begun and turns the sites off.
 * If it is killed too, each errand still ends by itself. */
#ifndef FTRACE_RECORD_ATTACH_KEEPER_H
#define FTRACE_RECORD_ATTACH_KEEPER_H

#include <sys/types.h>

#include "record/attach/keeping.h"

/* Zero is none. */
struct keeper {
    pid_t pid;
    int socket;
};

bool keeper_open(struct keeper *keeper, const struct record_options *options,
                 const struct shared *shared, struct error *error);
/* False if there is no news, and it is not to wait. */
bool keeper_listen(const struct keeper *keeper, bool waits, struct keeper_news *news);
void keeper_let_go_on(const struct keeper *keeper);
void keeper_dismiss(const struct keeper *keeper);
/* Waits for its end, and returns the signal that killed it, or 0. */
int keeper_close(struct keeper *keeper);

#endif
