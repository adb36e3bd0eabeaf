/* Closes frames that control left without passing their exits.
 *
 * Native and guest frames share one stack but nest only among their own kind: a VM may open a guest
 * frame in one native call and close it in another. So whatever unwinds one kind leaves the other
 * open. A zone is a guest frame that does not outlive the native frame that it began in, and takes
 * no part in the nesting of a VM's frames. */
#ifndef FTRACE_INGEST_UNWIND_H
#define FTRACE_INGEST_UNWIND_H

#include "ingest/state.h"

void unwind_exit(struct stream *stream, uint32_t function, bool is_guest);
void unwind_land(struct stream *stream, uint32_t function);
void unwind_catch(struct stream *stream, uint32_t stack_bits);
/* FTRACE_SITE_UNWIND and FTRACE_SITE_TAIL. */
void unwind_deeper(struct stream *stream, uint32_t stack_bits);
void unwind_tail_call(struct stream *stream, uint32_t function);
/* Leaves that many native frames open, and every guest frame. */
void unwind_to_native_depth(struct stream *stream, size_t depth);
/* How many frames on top are zones; and a way back to that many. */
size_t unwind_top_zones(struct stream *stream);
void unwind_to_zones(struct stream *stream, size_t zones);
void unwind_guests_since(struct stream *stream, uint64_t token);
void unwind_all(struct stream *stream, enum close how);

#endif
