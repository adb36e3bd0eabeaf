/* Has a process run some calls, gives it a descriptor for them, and learns what they returned. It
 * makes a socket pair for that, of which we take an end, and closes all of them again. */
#ifndef FTRACE_RECORD_ATTACH_COURIER_H
#define FTRACE_RECORD_ATTACH_COURIER_H

#include "record/attach/program.h"

enum { COURIER_RESULTS = 2 };

/* Addresses in the script. */
struct parcel {
    cell descriptor; /* -1 if none came */
    uint64_t path;   /* by which the process can open it again; "" if none came */
    cell results[COURIER_RESULTS];
};

struct delivery {
    bool loads;
    uint64_t deadline_ns;
    int descriptor; /* or -1 */
    void (*write)(struct script *script, const struct parcel *parcel, const void *context);
    const void *context;

    uint64_t results[COURIER_RESULTS];
};

/* Returns 0; EAGAIN if no thread could be borrowed; ETIMEDOUT if that did not come back; ESRCH if
 * the process is gone or is another program; or the errno with which the sockets failed. */
int courier_deliver(const struct program *program, struct delivery *delivery);

#endif
