/* Reads the values of calls, and counters. */
#ifndef FTRACE_TRACE_VALUE_READER_H
#define FTRACE_TRACE_VALUE_READER_H

#include "trace/contents.h"

/* For one thread. NULL, which the others take as well, if no call in the trace has a value. */
struct value_reader *value_reader_open(struct trace *trace);
/* All that the call with this id ever has, whichever piece asks and when. Of several values with
 * one name it is the last. They are valid until the next use of the reader. It is quick when calls
 * are asked for as a replay meets them, and else reads a block for each. */
struct call_values value_reader_get(struct value_reader *reader, uint64_t call);
/* The same if the call is not confined to one block, and else none. It reads nothing. */
struct call_values value_reader_get_lasting(struct value_reader *reader, uint64_t call);
void value_reader_close(struct value_reader *reader);

struct counter_reading {
    uint64_t ns;
    uint32_t process;
    struct value value;
};

/* Those of one thread come in order of time. */
void value_visit_counters(struct trace *trace,
                          void (*visit)(void *context, const struct counter_reading *reading),
                          void *context);

#endif
