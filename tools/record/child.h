/* Starts the command, passes signals to it, and waits for it and all that it leaves behind. */
#ifndef FTRACE_RECORD_CHILD_H
#define FTRACE_RECORD_CHILD_H

#include <sys/types.h>

#include "base/error.h"
#include "record/options.h"

struct killed {
    pid_t pid;
    int signal;
};

struct child {
    pid_t pid;
    int gate, report; /* pipes, until the command has started */
    bool has_exited;
    int exit_status; /* negative: killed by that signal */
    bool has_descendants;
    struct killed killed[16]; /* a ring of the last processes that we reaped after a signal */
    size_t killed_count;
    struct session *session; /* where the status of each that we reap is posted. May be NULL */
};

/* What has been asked of the recorder by signals. */
struct requests {
    unsigned toggles, snapshots;
    bool wants_end;
};

/* Forks a child that waits to be released. `session` is the value of SESSION_VARIABLE. */
bool child_prepare(struct child *child, const struct record_options *options, const char *session,
                   struct error *error);
/* For a recording that has no command: only takes requests. */
void child_listen(const struct record_options *options);
/* Lets it run the command. On failure `exit_status` is 126 or 127. */
bool child_release(struct child *child, const struct record_options *options, struct error *error);
/* Ends a child that was never released. */
void child_abandon(struct child *child);
/* Reaps whoever has ended, and returns the requests since the last call. Cheap when idle. */
struct requests child_poll(struct child *child);
/* What a shell would show for the command, which has ended. */
int child_shell_status(const struct child *child);

#endif
