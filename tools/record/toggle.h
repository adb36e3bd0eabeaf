/* Turns recording on and off from outside.
 *
 * A static program that has the runtime of 0.1 has no wake table. It logs its pokes instead, and is
 * believed only while no process could gain a right by that. */
#ifndef FTRACE_RECORD_TOGGLE_H
#define FTRACE_RECORD_TOGGLE_H

#include "base/memory.h"
#include "record/drain.h"

struct poke_group {
    struct blob_thread thread;
    uint32_t module;
    uint64_t witness_address, witness;
    struct poke *pokes;
    size_t count;
    bool is_poked;
};

/* Zero is off. */
struct toggle {
    ARRAY(struct poke_group) groups;
    uint32_t count; /* odd while on */
    bool has_unpoked, has_refused;
};

void toggle_take_blob(struct toggle *toggle, const struct ingest_event *event, const uint8_t *bytes,
                      size_t size);
void toggle_forget_process(struct toggle *toggle, uint32_t process);
/* This and the next return 0, or the errno of a process that could not be woken. */
int toggle_flip(struct toggle *toggle, struct shared *shared);
/* While on, wakes those processes of 0.1 that have not been. `has_refused` is then up to date. */
int toggle_wake_old(struct toggle *toggle, struct shared *shared, struct drain *drain);
void toggle_free(struct toggle *toggle);

#endif
