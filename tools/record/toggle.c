#include "record/toggle.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void forget(struct toggle *toggle, uint32_t process, const uint32_t *module)
{
    size_t kept = 0;
    for (size_t i = 0; i < toggle->groups.count; i++) {
        struct switch_group group = toggle->groups.items[i];
        if (group.thread.process == process && (!module || group.module == *module))
            free(group.switches);
        else
            toggle->groups.items[kept++] = group;
    }
    toggle->groups.count = kept;
}

void toggle_take_blob(struct toggle *toggle, const struct ingest_event *event, const uint8_t *bytes,
                      size_t size)
{
    struct blob_switches head;
    /* In another pid namespace, its pid would be some other process's here. */
    if (size < sizeof head || (((const struct slot *)event->owner)->owner & SLOT_UNSEEN))
        return;
    memcpy(&head, bytes, sizeof head);
    if (head.forget) {
        forget(toggle, event->thread.process, &head.module);
        return;
    }
    struct switch_group group = {
        event->thread, head.module, head.witness_address,
        head.witness,  NULL,        (size - sizeof head) / sizeof *group.switches,
        false};
    group.switches = memory_new(group.count, sizeof *group.switches);
    memcpy(group.switches, bytes + sizeof head, group.count * sizeof *group.switches);
    *ARRAY_ADD(toggle->groups) = group;
    toggle->has_unthrown = true;
}

void toggle_forget_process(struct toggle *toggle, uint32_t process)
{
    forget(toggle, process, NULL);
}

void toggle_flip(struct toggle *toggle, struct session *session)
{
    session->toggles = ++toggle->count;
    for (size_t i = 0; i < toggle->groups.count; i++)
        toggle->groups.items[i].is_thrown = false;
    toggle->has_unthrown = true;
}

static bool holds(int memory, uint64_t address, const void *bytes, size_t size)
{
    uint8_t seen[8];
    return size <= sizeof seen && pread(memory, seen, size, (off_t)address) == (ssize_t)size &&
           memcmp(seen, bytes, size) == 0;
}

static int throw_switches(const struct switch_group *group)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/mem", group->thread.pid);
    int memory = open(path, O_RDWR | O_CLOEXEC), failure = 0;
    if (memory < 0)
        return errno == ENOENT || errno == ESRCH ? 0 : errno;
    /* The pid may have passed to another program. The descriptor stays with the one it found. */
    if (holds(memory, group->witness_address, &group->witness, sizeof group->witness)) {
        for (size_t i = 0; i < group->count; i++) {
            const struct code_switch *change = &group->switches[i];
            if (change->size <= sizeof change->off && change->write_size <= change->size &&
                holds(memory, change->address, change->off, change->size) &&
                pwrite(memory, change->on, change->write_size, (off_t)change->address) < 0)
                failure = errno;
        }
    }
    close(memory);
    return failure;
}

int toggle_wake(struct toggle *toggle, struct session *session, struct drain *drain)
{
    if (toggle->count % 2 == 0 || !toggle->has_unthrown)
        return 0;
    /* A module that is unloading has either said so by the end of the drain, or waits for us. */
    session->is_switching = 1;
    drain_settle(drain);
    int failure = 0;
    for (size_t i = 0; i < toggle->groups.count; i++) {
        struct switch_group *group = &toggle->groups.items[i];
        int result = group->is_thrown ? 0 : throw_switches(group);
        failure = result ? result : failure;
        group->is_thrown = true;
    }
    toggle->has_unthrown = false;
    session->is_switching = 0;
    return failure;
}

void toggle_free(struct toggle *toggle)
{
    for (size_t i = 0; i < toggle->groups.count; i++)
        free(toggle->groups.items[i].switches);
    free(toggle->groups.items);
}
