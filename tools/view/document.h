/* The HTML of the page, with its data. */
#ifndef FTRACE_VIEW_DOCUMENT_H
#define FTRACE_VIEW_DOCUMENT_H

#include "view/digest.h"
#include "view/view.h"

/* Returns about how many bytes were written. */
uint64_t document_write(const struct view *view, const struct digest *digest, bool is_served,
                        FILE *out);

#endif
