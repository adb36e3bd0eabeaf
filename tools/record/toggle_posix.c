#include "record/toggle.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "record/peer.h"
#include "record/procfs.h"
#include "record/wake.h"

static void forget(struct toggle *toggle, uint32_t process, const uint32_t *module)
{
    size_t kept = 0;
    for (size_t i = 0; i < toggle->groups.count; i++) {
        struct poke_group group = toggle->groups.items[i];
        if (group.thread.process == process && (!module || group.module == *module))
            free(group.pokes);
        else
            toggle->groups.items[kept++] = group;
    }
    toggle->groups.count = kept;
}

void toggle_take_blob(struct toggle *toggle, const struct ingest_event *event, const uint8_t *bytes,
                      size_t size)
{
    struct blob_pokes head;
    /* In another pid namespace, its pid would be some other process's here. */
    if (size < sizeof head || (((const struct slot *)event->owner)->owner & SLOT_UNSEEN))
        return;
    memcpy(&head, bytes, sizeof head);
    if (head.forget) {
        forget(toggle, event->thread.process, &head.module);
        return;
    }
    struct poke_group group = {
        event->thread, head.module, head.witness_address,
        head.witness,  NULL,        (size - sizeof head) / sizeof *group.pokes,
        false};
    group.pokes = memory_new(group.count, sizeof *group.pokes);
    memcpy(group.pokes, bytes + sizeof head, group.count * sizeof *group.pokes);
    *ARRAY_ADD(toggle->groups) = group;
    toggle->has_unpoked = true;
}

void toggle_forget_process(struct toggle *toggle, uint32_t process)
{
    forget(toggle, process, NULL);
}

int toggle_flip(struct toggle *toggle, struct shared *shared)
{
    shared->session->toggles = ++toggle->count;
    for (size_t i = 0; i < toggle->groups.count; i++)
        toggle->groups.items[i].is_poked = false;
    toggle->has_unpoked = toggle->groups.count != 0;
    return wake_all(shared, toggle->count % 2);
}

static int poke_all(const struct poke_group *group)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/mem", group->thread.pid);
    int memory = open(path, O_RDWR | O_CLOEXEC), failure = 0;
    if (memory < 0)
        return errno == ENOENT || errno == ESRCH ? 0 : errno;
    /* The pid may have passed to another program. The descriptor stays with the one it found. */
    uint64_t witness;
    if (pread(memory, &witness, sizeof witness, (off_t)group->witness_address) == sizeof witness &&
        witness == group->witness)
        for (size_t i = 0; i < group->count && !failure; i++)
            failure = wake_poke(memory, &group->pokes[i]);
    close(memory);
    return failure;
}

int toggle_wake_old(struct toggle *toggle, struct shared *shared, struct drain *drain)
{
    struct session *session = shared->session;
    if (toggle->count % 2 == 0 || !toggle->has_unpoked)
        return 0;
    /* A module that is unloading has either said so by the end of the drain, or waits for us. */
    session->is_poking = 1;
    drain_catch_up(drain);
    int failure = 0;
    uint32_t believed = 0;
    for (size_t i = 0; i < toggle->groups.count; i++) {
        struct poke_group *group = &toggle->groups.items[i];
        if (group->is_poked)
            continue;
        uint32_t pid = group->thread.pid;
        /* A process that has a table never logs pokes, so these came from some other. */
        if (pid != believed && !wake_has_table(shared, pid) && peer_has_our_rights(shared, pid))
            believed = pid;
        toggle->has_refused |= pid != believed && procfs_may_hold(pid, shared->id);
        int result = pid == believed ? poke_all(group) : 0;
        failure = result ? result : failure;
        group->is_poked = true;
    }
    toggle->has_unpoked = false;
    session->is_poking = 0;
    return failure;
}

void toggle_free(struct toggle *toggle)
{
    for (size_t i = 0; i < toggle->groups.count; i++)
        free(toggle->groups.items[i].pokes);
    free(toggle->groups.items);
}
