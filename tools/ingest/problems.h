/* The record of what went wrong in a recording. Each makes the trace incomplete. */
#ifndef FTRACE_INGEST_PROBLEMS_H
#define FTRACE_INGEST_PROBLEMS_H

#include <stdbool.h>
#include <stdint.h>

struct ingest;

/* Records the runtime's `enum loss` bits as problems. */
void ingest_losses(struct ingest *ingest, uint32_t losses);
/* Records that the runtime's memory or file held nonsense. */
void ingest_damage(struct ingest *ingest);
/* True after damage, or past a limit: there is no point in going on. */
bool ingest_has_failed(const struct ingest *ingest);
/* Stops the ingest for good. */
void ingest_refuse(struct ingest *ingest, const char *problem);
void ingest_refuse_depth(struct ingest *ingest);

#endif
