/* Opens files, and lays them on one timeline. */
#ifndef FTRACE_TRACE_TRACE_H
#define FTRACE_TRACE_TRACE_H

#include <stdio.h>

#include "base/error.h"
#include "trace/contents.h"
#include "trace/sample.h"
#include "trace/value_reader.h"
#include "trace/zone.h"

/* Merges the files into one trace. A cut or damaged file opens as far as it can, with `problems`
 * set. Returns NULL for a file that is missing, foreign or needs a newer reader. */
struct trace *trace_open(const char *const *paths, size_t count, struct error *error);

/* Turns a file of another kind into a trace. */
struct trace_converter {
    const char *magic; /* the 8 bytes that such a file begins with */
    bool (*convert)(FILE *from, uint64_t size, FILE *to, const char *path, struct error *error);
};
/* As trace_open(), and also opens the files that `converter` knows. */
struct trace *trace_open_with(const char *const *paths, size_t count,
                              const struct trace_converter *converter, struct error *error);

/* An outline is a trace with the functions of many files, a few facts and the caveats of each, and
 * no threads. Each part is a trace of one file, and may be closed once it is added. Adding returns
 * the outline's index for each of the part's functions, and the caller frees that. */
struct trace *trace_outline_begin(void);
uint32_t *trace_outline_add(struct trace *outline, const struct trace *part);
void trace_outline_end(struct trace *outline);

/* Reads every block and checks its checksum, which opening leaves to the replay. */
void trace_verify(struct trace *trace);

/* Visits the spans that overlap the window. */
void trace_visit_counts(struct trace *trace, uint64_t from_ns, uint64_t to_ns,
                        void (*visit)(void *context, const struct trace_count_span *span),
                        void *context);

/* Visits the samples of the chosen threads that fell in the window, but not those in the runtime.
 */
void trace_visit_samples(struct trace *trace, const bool *threads, uint64_t from_ns, uint64_t to_ns,
                         void (*visit)(void *context, const struct sample *sample), void *context);

void trace_close(struct trace *trace);

#endif
