/* What the keeper does, from its start to its end. */
#ifndef FTRACE_RECORD_ATTACH_KEEPING_H
#define FTRACE_RECORD_ATTACH_KEEPING_H

#include "record/shared.h"

struct keeper_news {
    enum {
        KEEPER_FOUND_NO_SITES,
        KEEPER_HOLDS,    /* the process has the session, and its sites are still off */
        KEEPER_IS_READY, /* and waits to be let go on: first to join, and then to start */
        KEEPER_HAS_STARTED,
        KEEPER_NOTE,
        KEEPER_PROBLEM,
        KEEPER_HAS_LEFT, /* when dismissed, or when all processes have ended */
        KEEPER_HAS_GONE,
    } what;
    uint32_t pid;
    bool is_child; /* of one that is in the recording, and so sampled if that is */
    char text[sizeof(struct error)];
};

/* Sends news to the socket. A byte from there lets it go on, and the end dismisses it. */
void keeping_run(int socket, const struct record_options *options, const struct shared *shared);

#endif
