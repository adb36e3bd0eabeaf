/* A recording of processes that were running before it, and go on after it. */
#ifndef FTRACE_RECORD_ATTACHMENT_H
#define FTRACE_RECORD_ATTACHMENT_H

#include "record/drain.h"
#include "sample/sampler.h"

/* Sees that each subject can be attached to, and changes no site. NULL if one cannot. */
struct attachment *attachment_open(const struct record_options *options, struct shared *shared,
                                   struct error *error);
/* Those options, with the first subject's command, and with samples if a subject needs them. */
const struct record_options *attachment_options(const struct attachment *attachment);

struct attachment_parts {
    struct writer *writer;
    struct drain *drain;
    struct sampler *sampler; /* or NULL */
    enum event_clock clock;
};
/* Comes before any of the next three. Sites are turned on in the course of the polls. */
void attachment_begin(struct attachment *attachment, const struct attachment_parts *parts);
/* Takes a BLOB_THREAD, a BLOB_STACK or a BLOB_CPU_TIME. */
void attachment_take_blob(struct attachment *attachment, const struct ingest_event *event,
                          enum blob type, const uint8_t *bytes, size_t size);
void attachment_forget_process(struct attachment *attachment, uint32_t process);
/* Call it after each pass of the drain. True once the recording is over, and all sites are off. */
bool attachment_poll(struct attachment *attachment, bool wants_end);

/* It may be NULL. */
void attachment_close(struct attachment *attachment);

#endif
