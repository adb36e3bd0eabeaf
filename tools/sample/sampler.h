/* Samples a command and its descendants, and adds what it finds to the trace. */
#ifndef FTRACE_SAMPLE_SAMPLER_H
#define FTRACE_SAMPLE_SAMPLER_H

#include <sys/types.h>

#include "base/error.h"
#include "ingest/ingest.h"
#include "sample/timebase.h"

struct sampler_options {
    pid_t pid;           /* of a child that has yet to call exec, or 0 */
    const char *runtime; /* the path of libftrace.so */
    bool starts_paused;
    struct timebase_pair (*read_clocks)(void *context);
    void *context;
    void (*notify)(const char *message);
};

/* NULL if the kernel refuses. */
struct sampler *sampler_open(const struct sampler_options *options, struct error *error);
/* Comes before any of the calls below. */
void sampler_begin(struct sampler *sampler, struct writer *writer);
/* For one that was opened with no pid: samples a running process, and its later descendants. */
void sampler_add(struct sampler *sampler, uint32_t pid);
/* Takes a BLOB_CODE, a BLOB_LANDING or a BLOB_REGION. */
void sampler_take_blob(struct sampler *sampler, const struct ingest_event *event, enum blob type,
                       const uint8_t *bytes, size_t size);
/* Call it every few milliseconds, after draining events. While `is_paused`, only the processes that
 * have a region open are sampled. */
void sampler_poll(struct sampler *sampler, bool is_paused);
/* Writes every sample so far, with the names known by now. */
void sampler_flush(struct sampler *sampler);
/* Writes the rest, if it has begun, and frees the sampler. Returns how many samples were taken. */
uint64_t sampler_close(struct sampler *sampler);

#endif
