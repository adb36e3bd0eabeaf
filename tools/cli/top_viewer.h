/* Measures and shows a recording's slices, on a thread of its own, so that neither a slow terminal
 * nor a full pipe holds up the recorder and, through it, the program. */
#ifndef FTRACE_CLI_TOP_VIEWER_H
#define FTRACE_CLI_TOP_VIEWER_H

#include "cli/top_table.h"
#include "record/record.h"

struct top_settings {
    struct top_view view;
    uint64_t interval_ns;
    uint64_t limit; /* of the rows that are printed */
};

enum top_ending { TOP_RECORDING_ENDED, TOP_USER_QUIT, TOP_FAILED };

/* Makes the one viewer the watcher of a recording. Exits on failure. */
void top_viewer_prepare(const struct top_settings *settings, struct record_options *options);
enum top_ending top_viewer_ending(void);

#endif
