/* Wakes paused processes when recording is toggled on. runtime/switches.h says how. */
#ifndef FTRACE_RECORD_TOGGLE_H
#define FTRACE_RECORD_TOGGLE_H

#include "base/memory.h"
#include "record/drain.h"

struct switch_group {
    struct blob_thread thread;
    uint32_t module;
    uint64_t witness_address, witness;
    struct code_switch *switches;
    size_t count;
    bool is_thrown;
};

/* Zero is off. */
struct toggle {
    ARRAY(struct switch_group) groups;
    uint32_t count; /* odd while on */
    bool has_unthrown;
};

void toggle_take_blob(struct toggle *toggle, const struct ingest_event *event, const uint8_t *bytes,
                      size_t size);
void toggle_forget_process(struct toggle *toggle, uint32_t process);
void toggle_flip(struct toggle *toggle, struct session *session);
/* While on, wakes the processes that have not been. Returns 0, or the errno of one that refused. */
int toggle_wake(struct toggle *toggle, struct session *session, struct drain *drain);
void toggle_free(struct toggle *toggle);

#endif
