/* No poll walks a whole list, which may be long, may change under us and may be a circle. New
 * entries are found from the head, where JITs put them, or from the known entry before them. Known
 * ones are checked in turn: each must still be pointed to, and still hold the same object. */
#include "sample/jit/gdb.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <xxhash.h>

enum {
    VERSION = 1,
    OBJECT_BYTES_LIMIT = 256 << 20,
    OBJECTS_LIMIT = 1 << 20,
    END_BYTES = 2048,
    LOADING_NS = 5000000, /* the most of one poll, but for the object in hand */
    CHECKING_NS = 300000,
    /* Of the process's CPU time. As LLVM shuts down, it frees objects and leaves them listed. */
    FAULT_GRACE_NS = 50000000,
};

/* struct jit_descriptor and struct jit_code_entry, in a 64-bit process. */
struct descriptor {
    uint32_t version, action;
    uint64_t relevant_entry, first_entry;
};

struct entry {
    uint64_t next, previous, object, size;
};

struct gdb_object {
    uint64_t entry; /* its address; 0 once the object is gone */
    uint64_t descriptor;
    uint64_t fingerprint;
    uint64_t checked_tick; /* what follows it on the list, and is not known, came after this */
    const char *fault;
    uint64_t fault_due_ns; /* it counts if it is still there when the process has run that long */
    ARRAY(uint64_t) code;  /* the addresses that it named */
};

struct poll {
    struct gdb_jit *gdb;
    uint64_t tick, start_ns;
    struct gdb_object *loading;
};

static bool read_memory(struct gdb_jit *gdb, uint64_t address, void *to, size_t size)
{
    struct iovec local = {to, size}, remote = {(void *)(uintptr_t)address, size};
    ssize_t got = process_vm_readv((pid_t)gdb->pid, &local, 1, &remote, 1, 0);
    gdb->is_refused |= got < 0 && (errno == EPERM || errno == ENOSYS);
    return got == (ssize_t)size;
}

/* False if there is no list, as after the process's end, an exec or a dlclose(). */
static bool read_head(struct gdb_jit *gdb, uint64_t address, uint64_t *first)
{
    struct descriptor descriptor = {0};
    bool is_read = read_memory(gdb, address, &descriptor, sizeof descriptor);
    *first = descriptor.first_entry;
    return is_read && descriptor.version == VERSION;
}

/* An allocator gives a new entry and object the addresses of the last. Their ends tell them apart,
 * since they hold the headers with the code's address, and most often the names. */
static uint64_t fingerprint_of(struct gdb_jit *gdb, const struct entry *entry)
{
    uint8_t ends[2 * END_BYTES];
    size_t head = MIN(entry->size, END_BYTES), tail = MIN(entry->size - head, END_BYTES);
    bool is_read =
        read_memory(gdb, entry->object, ends, head) &&
        (!tail || read_memory(gdb, entry->object + entry->size - tail, ends + head, tail));
    return XXH3_64bits_withSeed(ends, is_read ? head + tail : 0, entry->object ^ entry->size << 32);
}

static void take_function(void *context, const struct jit_entry *function)
{
    const struct poll *poll = context;
    *ARRAY_ADD(poll->loading->code) = function->address;
    map_put(&poll->gdb->by_code, function->address, (uintptr_t)poll->loading);
    jit_change(poll->gdb->jit, function, poll->loading->checked_tick);
}

static const char *load(struct poll *poll, struct gdb_object *object, const struct entry *entry)
{
    if (entry->size > OBJECT_BYTES_LIMIT)
        return "is over 256 MB";
    uint8_t *bytes = memory_new(entry->size + 1, 1);
    poll->loading = object;
    const char *fault = read_memory(poll->gdb, entry->object, bytes, entry->size)
                            ? gdb_elf_parse(bytes, entry->size, take_function, poll)
                            : "is not in its memory";
    free(bytes);
    return fault;
}

/* Code that another object has named since keeps that name. */
static void unload(struct poll *poll, struct gdb_object *object)
{
    struct gdb_jit *gdb = poll->gdb;
    for (size_t i = 0; i < object->code.count; i++) {
        uint64_t address = object->code.items[i];
        if (map_get(&gdb->by_code, address) == (uintptr_t)object) {
            map_remove(&gdb->by_code, address);
            jit_change(gdb->jit, &(struct jit_entry){.address = address}, poll->tick);
        }
    }
    if (map_get(&gdb->by_entry, object->entry) == (uintptr_t)object)
        map_remove(&gdb->by_entry, object->entry);
    object->entry = 0;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* By our own CPU time, so that a busy machine leaves each poll as much. */
static uint64_t spent_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* 0 once it is gone. */
static uint64_t process_cpu_ns(const struct gdb_jit *gdb)
{
    clockid_t clock;
    return clock_getcpuclockid((pid_t)gdb->pid, &clock) == 0 ? read_clock(clock) : 0;
}

static bool has_time(const struct poll *poll, uint64_t ns)
{
    return spent_ns() - poll->start_ns < ns;
}

/* Loads the entries from `address` to the first that is known. None was there at `since`, and code
 * is registered before it runs, so their names hold from then. False if it ran out of time. */
static bool load_from(struct poll *poll, uint64_t descriptor, uint64_t address, uint64_t since)
{
    struct gdb_jit *gdb = poll->gdb;
    struct gdb_object *last = NULL;
    for (struct entry entry; address && read_memory(gdb, address, &entry, sizeof entry);
         address = entry.next) {
        struct gdb_object *old = (void *)(uintptr_t)map_get(&gdb->by_entry, address);
        uint64_t fingerprint = fingerprint_of(gdb, &entry);
        if (old && old->fingerprint == fingerprint)
            break;
        if (gdb->objects.count == OBJECTS_LIMIT) {
            gdb->fault = "comes after a million others";
            break;
        }
        if (last && !has_time(poll, LOADING_NS)) {
            gdb->turn = gdb->objects.count - 1; /* its check takes up the rest */
            return false;
        }
        last = *ARRAY_ADD(gdb->objects) = memory_new(1, sizeof *last);
        *last = (struct gdb_object){address, descriptor, fingerprint, .checked_tick = since};
        last->fault = load(poll, last, &entry);
        if (last->fault)
            last->fault_due_ns = process_cpu_ns(gdb) + FAULT_GRACE_NS;
        map_put(&gdb->by_entry, address, (uintptr_t)last);
        if (old)
            unload(poll, old);
    }
    return true;
}

static bool is_listed(struct gdb_jit *gdb, const struct gdb_object *object, struct entry *entry)
{
    uint64_t pointer;
    return read_memory(gdb, object->entry, entry, sizeof *entry) &&
           (entry->previous ? read_memory(gdb, entry->previous, &pointer, sizeof pointer)
                            : read_head(gdb, object->descriptor, &pointer)) &&
           pointer == object->entry;
}

/* False if it ran out of time. */
static bool check(struct poll *poll, struct gdb_object *object)
{
    struct gdb_jit *gdb = poll->gdb;
    struct entry entry;
    /* Twice, since a neighbour may be coming or going. */
    bool is_there = is_listed(gdb, object, &entry);
    if (!is_there && !is_listed(gdb, object, &entry)) {
        unload(poll, object);
        return true;
    }
    uint64_t since = object->checked_tick;
    object->checked_tick = poll->tick;
    if (fingerprint_of(gdb, &entry) != object->fingerprint)
        return load_from(poll, object->descriptor, object->entry, since);
    if (object->fault && process_cpu_ns(gdb) >= object->fault_due_ns)
        gdb->fault = object->fault;
    return map_get(&gdb->by_entry, entry.next) ||
           load_from(poll, object->descriptor, entry.next, since);
}

static void free_object(struct gdb_object *object)
{
    free(object->code.items);
    free(object);
}

static void check_in_turn(struct poll *poll)
{
    struct gdb_jit *gdb = poll->gdb;
    size_t left = gdb->objects.count;
    for (bool goes_on = left; goes_on; goes_on = --left && has_time(poll, CHECKING_NS)) {
        size_t at = gdb->turn % gdb->objects.count;
        struct gdb_object *object = gdb->objects.items[at];
        gdb->turn = at + 1;
        if (object->entry && !check(poll, object))
            return;
        if (!object->entry) {
            gdb->objects.items[at] = gdb->objects.items[--gdb->objects.count];
            gdb->turn = at;
            free_object(object);
        }
    }
}

void gdb_jit_poll(struct gdb_jit *gdb, uint64_t tick)
{
    if (!gdb->lists || gdb->is_refused)
        return;
    struct poll poll = {gdb, tick, .start_ns = spent_ns()};
    bool has_list = false;
    for (size_t i = 0; i < gdb->lists; i++) {
        uint64_t first;
        if (read_head(gdb, gdb->descriptors[i], &first)) {
            has_list = true;
            load_from(&poll, gdb->descriptors[i], first, gdb->polled_tick);
        }
    }
    gdb->polled_tick = tick;
    poll.start_ns = spent_ns();
    if (has_list)
        check_in_turn(&poll);
}

void gdb_jit_inherit(struct gdb_jit *gdb, const struct gdb_jit *parent)
{
    memcpy(gdb->descriptors, parent->descriptors, sizeof gdb->descriptors);
    gdb->lists = parent->lists;
}

void gdb_jit_see_mapping(struct gdb_jit *gdb, struct gdb_place place, const struct range *mapping)
{
    uint64_t code = mapping->origin + place.code_offset, address = code + place.distance;
    if (!place.code_size || code >= mapping->end || code + place.code_size <= mapping->start)
        return;
    for (size_t i = 0; i < gdb->lists; i++)
        if (gdb->descriptors[i] == address)
            return;
    /* A library that is loaded again and again leaves stale ones, so the second oldest makes room.
     */
    if (gdb->lists == GDB_LISTS)
        memmove(gdb->descriptors + 1, gdb->descriptors + 2, (--gdb->lists - 1) * sizeof address);
    gdb->descriptors[gdb->lists++] = address;
}

char *gdb_jit_warning(struct gdb_jit *gdb)
{
    if (gdb->was_reported || (!gdb->fault && !gdb->is_refused))
        return NULL;
    gdb->was_reported = true;
    return gdb->fault
               ? memory_format("An object that a process gave to GDB's JIT interface %s. The "
                               "code that it describes is unnamed.",
                               gdb->fault)
               : memory_format("The memory of a process that has GDB's JIT interface may not "
                               "be read, so the code that it registered is unnamed.");
}

void gdb_jit_free(struct gdb_jit *gdb)
{
    for (size_t i = 0; i < gdb->objects.count; i++)
        free_object(gdb->objects.items[i]);
    free(gdb->objects.items);
    map_free(&gdb->by_entry);
    map_free(&gdb->by_code);
}
