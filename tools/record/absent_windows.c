/* What Windows does without. It has no signal to toggle recording, no emulator, and no program with
 * the runtime of 0.1 that could join a recorder. A thread whose functions are all demoted still
 * runs the runtime's code, but is not made to review them. */
#include "record/emulator.h"
#include "record/peer.h"
#include "record/toggle.h"
#include "record/wake.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *emulator_target(const struct record_options *options)
{
    return NULL;
}

bool peer_has_our_rights(const struct shared *shared, uint32_t pid)
{
    return false;
}

bool peer_waits_on(const struct shared *shared, uint32_t tid, const _Atomic uint32_t *word)
{
    return false;
}

void toggle_take_blob(struct toggle *toggle, const struct ingest_event *event, const uint8_t *bytes,
                      size_t size)
{
}

void toggle_forget_process(struct toggle *toggle, uint32_t process) {}

int toggle_flip(struct toggle *toggle, struct shared *shared)
{
    return 0;
}

int toggle_wake_old(struct toggle *toggle, struct shared *shared, struct drain *drain)
{
    return 0;
}

void toggle_free(struct toggle *toggle) {}

int wake_for_review(struct shared *shared, uint32_t tid, const id_list *ids)
{
    return 0;
}

bool subjects_everyone(uint32_t pid)
{
    return false;
}
