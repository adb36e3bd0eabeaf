/* How a process ended. */
#ifndef FTRACE_TRACE_ENDING_H
#define FTRACE_TRACE_ENDING_H

/* The file holds these numbers. */
enum ended {
    ENDED_UNKNOWN, /* or it had not */
    ENDED_WITH_STATUS,
    ENDED_BY_EXEC,
    ENDED_BY_EXIT, /* it called exit(), and nobody told its status */
    ENDED_KINDS
};

struct process_ending {
    enum ended how;
    int status; /* with ENDED_WITH_STATUS, and else 0. Negative: killed by that signal */
};

#endif
