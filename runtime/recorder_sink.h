/* For whoever has mapped a session, to make a recording of it. Heavy code. */
#ifndef FTRACE_RECORDER_SINK_H
#define FTRACE_RECORDER_SINK_H

#include "session.h"

bool recorder_sink_accepts(struct session *session, uint64_t nonce);
/* Once `session`, `pool` and `pool_chunks` are set. */
struct recording *recorder_sink_open(struct session_recording *ours);

#endif
