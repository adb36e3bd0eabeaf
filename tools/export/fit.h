/* Whether a timeline is small enough for its viewer, and what would be. */
#ifndef FTRACE_EXPORT_FIT_H
#define FTRACE_EXPORT_FIT_H

#include "export/job.h"

/* Warns if the selection is too long or too deep, and names the selectors that would fit. */
void fit_check(const struct export_format *format, const struct export_job *job);

#endif
