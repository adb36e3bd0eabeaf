#include "guests.h"

#include <string.h>

#include "arena.h"
#include "loss.h"
#include "os.h"
#include "thread.h"

enum { TEXT_LIMIT = 1 << 16 };

struct guest {
    struct catalog_entry entry;
    uint64_t hash;
};

/* `places` has `capacity` guests in order, and then twice as many by hash, with open addressing. A
 * guest is in the first part before it is in the second. */
struct table {
    size_t count, capacity;
    struct guest *places[];
};

volatile uint8_t guest_is_on;
uint32_t guest_cost;
static struct table *table;

static size_t table_size(size_t capacity)
{
    return sizeof *table + 3 * capacity * sizeof(struct guest *);
}

/* Where the function is, or would go. */
static struct guest **place_of(struct table *in, uint64_t hash, const struct catalog_entry *entry)
{
    for (size_t at = hash ^ hash >> 32;; at++) {
        struct guest **place = &in->places[in->capacity + at % (2 * in->capacity)];
        const struct guest *guest = *place;
        if (!guest || (guest->hash == hash && guest->entry.line == entry->line &&
                       strncmp(guest->entry.name, entry->name, TEXT_LIMIT) == 0 &&
                       strncmp(guest->entry.file, entry->file, TEXT_LIMIT) == 0))
            return place;
    }
}

static void add(struct table *to, struct guest *guest)
{
    to->places[to->count] = guest;
    PUBLISH(to->count, to->count + 1);
    PUBLISH(*place_of(to, guest->hash, &guest->entry), guest);
}

static bool make_room(void)
{
    struct table *old = table;
    if (old && old->count < old->capacity)
        return true;
    size_t capacity = old ? old->capacity * 4 : 512;
    struct table *larger = os_allocate(table_size(capacity));
    if (!larger)
        return false;
    larger->capacity = capacity;
    for (size_t i = 0; old && i < old->count; i++)
        add(larger, old->places[i]);
    PUBLISH(table, larger);
    if (old)
        os_free(old, table_size(old->capacity));
    return true;
}

const struct catalog_entry *guests_define(const struct catalog_entry *wanted)
{
    uint64_t hash = hash_text(hash_text(wanted->line, wanted->name), wanted->file);
    struct guest *guest = table ? *place_of(table, hash, wanted) : NULL;
    if (guest)
        return &guest->entry;
    size_t name_length = strnlen(wanted->name, TEXT_LIMIT);
    size_t file_length = strnlen(wanted->file, TEXT_LIMIT);
    guest = make_room() ? arena_take(sizeof *guest + name_length + file_length + 2) : NULL;
    if (!guest) {
        loss_add(LOSS_MEMORY);
        return NULL;
    }
    *guest = (struct guest){*wanted, hash};
    char *name = memcpy(guest + 1, wanted->name, name_length);
    guest->entry.name = guest->entry.short_name = name;
    guest->entry.file = memcpy(name + name_length + 1, wanted->file, file_length);
    if (!(guest->entry.id = function_take_ids(1)))
        return NULL;
    add(table, guest);
    return &guest->entry;
}

size_t guests_count(void)
{
    return table ? table->count : 0;
}

const struct catalog_entry *guests_at(size_t index)
{
    return &table->places[index]->entry;
}
