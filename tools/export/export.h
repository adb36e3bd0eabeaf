/* Writes a selection in the formats of other viewers. A format is one file that defines a
 * `struct export_format`, and one row in export.c. */
#ifndef FTRACE_EXPORT_EXPORT_H
#define FTRACE_EXPORT_EXPORT_H

#include "export/job.h"

/* Ends with NULL. */
extern const struct export_format *const export_formats[];

bool export_write(const struct export_format *format, const struct export_job *job,
                  struct error *error);

#endif
