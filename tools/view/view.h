/* The web page, as one file or from a server. Its code is in page/, and its data follows in packed
 * sections. page/model.js reads what this folder's C writes. */
#ifndef FTRACE_VIEW_VIEW_H
#define FTRACE_VIEW_VIEW_H

#include <stdio.h>

#include "analysis/selection.h"

struct view {
    const struct selection *selection;
    const struct selection *old; /* a run to compare it with, or NULL */
    /* Shell words: the files, and the selectors but for a window. Together they select its calls.
     */
    const char *files, *selectors;
    bool embeds_source;
};

struct view_result {
    uint64_t size; /* about how many bytes were written */
    bool merges;   /* the timeline had no room for every call */
};

/* The caller checks `out` for errors. */
struct view_result view_write(const struct view *view, FILE *out);

/* Serves the page on 127.0.0.1 until SIGINT, SIGTERM or SIGHUP. Port 0 takes any that is free.
 * Once the page is ready, `announce` gets its address, and a private file that leads to it, or
 * NULL. A browser is given the file, since anyone can read a command line. */
bool view_serve(const struct view *view, uint16_t port,
                void (*announce)(const char *address, const char *file), struct error *error);

#endif
