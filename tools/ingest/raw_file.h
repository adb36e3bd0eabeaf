/* Does for a file written with no recorder what the recorder would have done as the program ran. */
#ifndef FTRACE_INGEST_RAW_FILE_H
#define FTRACE_INGEST_RAW_FILE_H

#include "trace/trace.h"

/* For trace_open_with(). */
extern const struct trace_converter raw_file_converter;

#endif
