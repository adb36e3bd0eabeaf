/* Keeps a command's standard streams apart from those of `ftrace top`. */
#ifndef FTRACE_CLI_TOP_STREAMS_H
#define FTRACE_CLI_TOP_STREAMS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct top_streams {
    FILE *held; /* what the command has written for the terminal, or NULL */
    off_t seen; /* its size when its last line was read */
    off_t printed;
};

/* Fills `descriptors` for the command. Beside a screen, it reads nothing from the terminal, and
 * what it writes there is held. Otherwise its output goes to our standard error. Exits on failure.
 */
struct top_streams top_streams_open(bool has_screen, int descriptors[3]);
/* The last line that is held, if there has been more since the last call. The caller frees it. */
char *top_streams_news(struct top_streams *streams);
/* Prints what is held, and has not been printed. */
void top_streams_release(struct top_streams *streams);

#endif
