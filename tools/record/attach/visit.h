/* Brings one process into a recording, and out of it: the recorder's side of attach_layout.h. */
#ifndef FTRACE_RECORD_ATTACH_VISIT_H
#define FTRACE_RECORD_ATTACH_VISIT_H

#include "record/attach/program.h"
#include "record/shared.h"

/* Set the first group, and zero the rest. */
struct visit {
    uint32_t pid;
    const struct shared *shared;
    const char *runtime;  /* the path of libftrace.so */
    uint64_t patience_ns; /* for a thread to be somewhere safe, at each step */
    struct error error;   /* once a step has failed; "" if that is because the process is gone */

    struct program program;
    enum visit_failure { VISIT_REFUSED, VISIT_TOO_SOON, VISIT_LACKS_LOADER } failure;
    bool threads_moved_on;
    bool was_awaited; /* its program has yet to run */
};

/* Loads the runtime if it must, and sees that nobody else is recording. No site changes. */
bool visit_offer(struct visit *visit);
bool visit_join(struct visit *visit);
bool visit_start(struct visit *visit);
/* For any process that has the session, whether or not this visit gave it that. */
bool visit_leave(struct visit *visit);
void visit_free(struct visit *visit);

#endif
