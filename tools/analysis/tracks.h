/* The program's counters, as tracks. */
#ifndef FTRACE_ANALYSIS_TRACKS_H
#define FTRACE_ANALYSIS_TRACKS_H

#include "analysis/selection.h"

/* A counter keeps each value until the next. */
struct counter_point {
    uint64_t ns;
    double value; /* always finite */
};

/* One name in one process. */
struct counter_track {
    const char *name;
    uint32_t process;
    uint64_t end_ns; /* where its last value ends */
    uint64_t readings;
    ARRAY(struct counter_point) points; /* in order of time. There is at least one */
};

typedef ARRAY(struct counter_track) counter_tracks;

/* Those of the processes that have a selected thread, by process and name, within the window. A
 * value from before it is put at its start. With `cells`, the window is cut into that many, and a
 * track keeps only its lowest, highest and last point in each. */
counter_tracks tracks_find(const struct selection *selection, size_t cells);
void tracks_free(counter_tracks tracks);

#endif
