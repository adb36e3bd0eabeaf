#include "record/endings.h"

#include <stdatomic.h>

#include "record/clocks.h"

/* For a parent, between reaping a child and posting its status. */
enum { PATIENCE_NS = 2000 * MILLISECOND };

static struct life *find(const struct map *map, uint64_t key)
{
    return (void *)(uintptr_t)map_get(map, key);
}

static uint64_t our_key(const struct endings *endings, uint32_t pid)
{
    return reaped_key(endings->pid_namespace, pid);
}

static void set_status(struct life *life, int status)
{
    if (life->ending.how == ENDED_UNKNOWN)
        life->ending = (struct process_ending){ENDED_WITH_STATUS, status};
    life->has_ended = true;
}

static void set_replaced(struct life *life)
{
    if (!life->has_ended && !life->has_called_exit)
        life->ending.how = ENDED_BY_EXEC;
    life->has_ended = true;
}

/* An exec keeps the pid. The slots may show us the two programs in either order. */
static void claim_key(struct endings *endings, struct life *life, uint64_t key)
{
    struct life *other = find(&endings->by_key, key);
    if (other && other->serial > life->serial) {
        set_replaced(life);
        return;
    }
    if (other && other != life && !other->forgotten_ns)
        set_replaced(other);
    map_put(&endings->by_key, key, (uintptr_t)life);
}

void endings_locate(struct endings *endings, struct life *life, const struct watched *thread)
{
    if (life->pid || !(life->pid = census_pid(thread)))
        return;
    claim_key(endings, life, our_key(endings, life->pid));
    if (!life->has_ended)
        life->handle = vitals_open(life->pid);
}

struct life *endings_join(struct endings *endings, uint32_t serial, const struct watched *thread)
{
    struct life *life = find(&endings->by_serial, serial);
    if (!life) {
        life = memory_new(1, sizeof *life);
        life->serial = serial;
        *ARRAY_ADD(endings->lives) = life;
        map_put(&endings->by_serial, serial, (uintptr_t)life);
        if (thread->owner & SLOT_UNSEEN && thread->pid_namespace) {
            life->own_key =
                reaped_key(thread->pid_namespace, (uint32_t)((thread->owner & ~SLOT_UNSEEN) >> 32));
            claim_key(endings, life, life->own_key);
        }
    }
    endings_locate(endings, life, thread);
    life->threads++;
    return life;
}

void endings_leave(struct life *life, bool has_called_exit, bool has_executed)
{
    life->threads--;
    life->has_called_exit |= has_called_exit;
    if (has_executed)
        life->ending = (struct process_ending){.how = ENDED_BY_EXEC};
}

void endings_forget(struct endings *endings, uint32_t serial)
{
    struct life *life = find(&endings->by_serial, serial);
    if (life)
        life->forgotten_ns = clocks_ns(CLOCK_BOOTTIME);
}

void endings_begin_round(struct endings *endings)
{
    struct reaped *reaped = &endings->shared->session->reaped;
    uint32_t count = reaped->count;
    for (size_t i = 0; count != endings->posts_seen && i < COUNT_OF(reaped->posts); i++) {
        _Atomic uint64_t *post =
            &reaped->posts[(endings->posts_seen + i) % COUNT_OF(reaped->posts)];
        if (*post)
            *ARRAY_ADD(endings->posts) = atomic_exchange(post, 0);
    }
    endings->posts_seen = count;
    for (size_t i = 0; i < endings->lives.count; i++) {
        struct life *life = endings->lives.items[i];
        life->is_dead = life->is_dead || (life->handle && vitals_has_ended(life->handle));
        life->has_ended |= life->is_dead;
    }
}

static void release_key(struct endings *endings, const struct life *life, uint64_t key)
{
    if (find(&endings->by_key, key) == life)
        map_remove(&endings->by_key, key);
}

static void finish(struct endings *endings, struct life *life)
{
    if (life->ending.how == ENDED_UNKNOWN && life->has_called_exit)
        life->ending.how = ENDED_BY_EXIT;
    if (life->ending.how != ENDED_UNKNOWN)
        writer_ending(endings->writer, life->serial, life->ending);
    if (endings->crashed && vitals_is_crash(life->ending.status))
        endings->crashed(endings->context, life->pid ? life->pid : reaped_pid(life->own_key),
                         -life->ending.status);
    map_remove(&endings->by_serial, life->serial);
    release_key(endings, life, life->own_key);
    release_key(endings, life, our_key(endings, life->pid));
    vitals_close(life->handle);
    free(life);
}

static void settle(struct endings *endings, bool is_last)
{
    for (size_t i = 0; i < endings->posts.count; i++) {
        uint64_t post = endings->posts.items[i];
        struct life *life = find(&endings->by_key, post & ~REAPED_STATUS_MASK);
        if (life)
            set_status(life, reaped_status(post));
    }
    endings->posts.count = 0;
    uint64_t now = clocks_ns(CLOCK_BOOTTIME);
    size_t kept = 0;
    for (size_t i = 0; i < endings->lives.count; i++) {
        struct life *life = endings->lives.items[i];
        int status;
        if (life->is_dead && life->ending.how == ENDED_UNKNOWN &&
            vitals_status(life->handle, life->pid, &status))
            set_status(life, status);
        bool is_decided = life->ending.how != ENDED_UNKNOWN ||
                          (life->forgotten_ns && now - life->forgotten_ns > PATIENCE_NS);
        if (is_last || (is_decided && !life->threads))
            finish(endings, life);
        else
            endings->lives.items[kept++] = life;
    }
    endings->lives.count = kept;
}

void endings_end_round(struct endings *endings)
{
    settle(endings, false);
}

void endings_close(struct endings *endings)
{
    endings_begin_round(endings);
    settle(endings, true);
    free(endings->lives.items);
    free(endings->posts.items);
    map_free(&endings->by_serial);
    map_free(&endings->by_key);
}
