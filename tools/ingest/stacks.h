/* Follows switches of stack that the program makes in its own code. All that is known of them is
 * where the stack pointer was at the first event after it left a window (runtime/stacks.h). So each
 * fiber claims the pages where it has been seen, and a place belongs to the nearest fiber above. */
#ifndef FTRACE_INGEST_STACKS_H
#define FTRACE_INGEST_STACKS_H

#include "ingest/state.h"

struct stack_move {
    uint64_t place; /* the stack pointer, or 0 on the thread's own stack */
    uint64_t id;    /* of the function that is entered there, or 0 for any other event */
};

/* True while the fiber there may have events on another thread that are still to be read. */
bool stacks_must_wait(struct stream *stream, struct stack_move move);
void stacks_move(struct stream *stream, struct stack_move move);

#endif
