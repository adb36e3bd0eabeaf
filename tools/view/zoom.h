/* The timeline of a window, in as much detail as a screen can use. */
#ifndef FTRACE_VIEW_ZOOM_H
#define FTRACE_VIEW_ZOOM_H

#include "view/digest.h"

/* A section of spans: those of `threads`, by index, that touch the window. Each is whole, however
 * little of it lies there. `digest` is the selection's, made for zooming. */
struct bytes zoom_section(const struct selection *selection, const struct digest *digest,
                          const bool *threads, uint64_t from_ns, uint64_t to_ns);

#endif
