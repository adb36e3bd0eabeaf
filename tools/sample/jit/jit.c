#include "sample/jit/jit.h"

#include <string.h>

struct jit_change {
    struct jit_entry entry; /* owns its name */
    uint64_t tick, serial;
};

void jit_change(struct jit *jit, const struct jit_entry *entry, uint64_t tick)
{
    jit->is_unsorted |=
        jit->changes.count && tick < jit->changes.items[jit->changes.count - 1].tick;
    struct jit_change *change = ARRAY_ADD(jit->changes);
    *change = (struct jit_change){*entry, tick, jit->serial++};
    if (entry->name)
        change->entry.name = memory_text(entry->name, strlen(entry->name));
}

static void put(struct jit *jit, const struct jit_entry *entry, const char *name, uint64_t tick)
{
    ranges_put(&jit->code, &(struct range){entry->address, entry->address + entry->size,
                                           entry->address, tick, .name = name});
}

void jit_name(struct jit *jit, const struct jit_entry *entry, uint64_t tick)
{
    if (ranges_find(&jit->code, entry->address, entry->address + entry->size))
        jit_change(jit, entry, tick);
    else
        put(jit, entry, entry->name, tick);
}

static void apply(struct jit *jit, const struct jit_change *change)
{
    const struct jit_entry *entry = &change->entry;
    if (entry->size && entry->name) {
        put(jit, entry, entry->name, change->tick);
        return;
    }
    uint64_t from = entry->size ? entry->old_address : entry->address;
    const struct range *old = ranges_find(&jit->code, from, from + 1);
    if (!old || old->origin != from)
        return;
    char *name = memory_text(old->name, strlen(old->name));
    ranges_clear(&jit->code, old->start, old->end);
    put(jit, entry, name, change->tick);
    free(name);
}

static int compare_changes(const void *left, const void *right)
{
    const struct jit_change *a = left, *b = right;
    return a->tick != b->tick ? (a->tick > b->tick) - (a->tick < b->tick)
                              : (a->serial > b->serial) - (a->serial < b->serial);
}

void jit_advance(struct jit *jit, uint64_t tick)
{
    struct jit_change *changes = jit->changes.items;
    if (jit->is_unsorted)
        qsort(changes + jit->applied, jit->changes.count - jit->applied, sizeof *changes,
              compare_changes);
    jit->is_unsorted = false;
    for (; jit->applied < jit->changes.count && changes[jit->applied].tick <= tick;
         jit->applied++) {
        apply(jit, &changes[jit->applied]);
        free((char *)changes[jit->applied].entry.name);
    }
    if (jit->applied > jit->changes.count / 2) {
        jit->changes.count -= jit->applied;
        memmove(changes, changes + jit->applied, jit->changes.count * sizeof *changes);
        jit->applied = 0;
    }
}

void jit_inherit(struct jit *jit, const struct jit *parent, uint64_t tick)
{
    ranges_inherit(&jit->code, &parent->code);
    for (size_t i = parent->applied; i < parent->changes.count; i++)
        if (parent->changes.items[i].tick <= tick)
            jit_change(jit, &parent->changes.items[i].entry, parent->changes.items[i].tick);
}

void jit_free(struct jit *jit)
{
    for (size_t i = jit->applied; i < jit->changes.count; i++)
        free((char *)jit->changes.items[i].entry.name);
    free(jit->changes.items);
    ranges_free(&jit->code);
}
