/* Takes one entry or exit of any kind: what a batch leaves. */
#ifndef FTRACE_INGEST_CALLS_H
#define FTRACE_INGEST_CALLS_H

#include "ingest/state.h"

/* Moves the stream's clock on to the time in a call's word, or in a timed note. */
void calls_take_time(struct stream *stream, uint64_t word);
void calls_enter(struct stream *stream, uint32_t function, uint32_t stack_bits, bool is_counted);
enum step calls_take(struct stream *stream, uint64_t word);

#endif
