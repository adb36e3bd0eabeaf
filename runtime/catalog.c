#include "catalog.h"

#include <string.h>

#include "log.h"
#include "runtime.h"
#include "switches.h"

enum { ARENA_BYTES = 1 << 20, TEXT_LIMIT = 1 << 16 };

struct guest {
    struct catalog_entry entry;
    struct guest *next, *next_in_bucket;
    uint64_t hash;
};

static uint32_t next_id = 1;

static struct {
    struct guest *first, *last;
    struct guest **buckets;
    size_t count, bucket_count;
    char *arena;
    size_t arena_left;
    const struct guest *last_named;
    uint32_t named_in; /* a process serial */
} guests;

uint32_t catalog_take_ids(size_t count)
{
    if (count > EVENT_FUNCTION_LIMIT - next_id) {
        runtime_lose(LOSS_FUNCTIONS);
        return 0;
    }
    next_id += (uint32_t)count;
    return next_id - (uint32_t)count;
}

uint32_t catalog_id_limit(void)
{
    return next_id;
}

static void *take_memory(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > guests.arena_left) {
        guests.arena = os_allocate(ARENA_BYTES);
        guests.arena_left = guests.arena ? ARENA_BYTES : 0;
        if (!guests.arena)
            return NULL;
    }
    guests.arena_left -= size;
    return (guests.arena += size) - size;
}

static bool grow_buckets(void)
{
    size_t count = guests.bucket_count ? guests.bucket_count * 4 : 512;
    struct guest **buckets = os_allocate(count * sizeof(struct guest *));
    if (!buckets)
        return false;
    for (struct guest *guest = guests.first; guest; guest = guest->next) {
        guest->next_in_bucket = buckets[guest->hash % count];
        buckets[guest->hash % count] = guest;
    }
    if (guests.buckets)
        os_free(guests.buckets, guests.bucket_count * sizeof(struct guest *));
    guests.buckets = buckets;
    guests.bucket_count = count;
    return true;
}

static struct guest *find_guest(uint64_t hash, const char *name, const char *file, uint32_t line)
{
    struct guest *guest = guests.buckets ? guests.buckets[hash % guests.bucket_count] : NULL;
    while (guest && (guest->hash != hash || guest->entry.line != line ||
                     strncmp(guest->entry.name, name, TEXT_LIMIT) != 0 ||
                     strncmp(guest->entry.file, file, TEXT_LIMIT) != 0))
        guest = guest->next_in_bucket;
    return guest;
}

const struct catalog_entry *catalog_define(const char *name, const char *file, uint32_t line)
{
    uint64_t hash = hash_text(hash_text(line, name), file);
    struct guest *guest = find_guest(hash, name, file, line);
    if (guest)
        return &guest->entry;
    size_t name_length = strnlen(name, TEXT_LIMIT), file_length = strnlen(file, TEXT_LIMIT);
    if (guests.count < guests.bucket_count || grow_buckets())
        guest = take_memory(sizeof *guest + name_length + file_length + 2);
    if (!guest) {
        runtime_lose(LOSS_MEMORY);
        return NULL;
    }
    uint32_t id = catalog_take_ids(1);
    if (!id)
        return NULL;
    char *own_name = memcpy(guest + 1, name, name_length);
    char *own_file = memcpy(own_name + name_length + 1, file, file_length);
    bool is_excluded = runtime.sink && runtime.sink->excludes && runtime.sink->excludes(name, name);
    guest->entry =
        (struct catalog_entry){id, line, own_name, own_name, own_file, "", true, is_excluded};
    guest->hash = hash;
    guest->next_in_bucket = guests.buckets[hash % guests.bucket_count];
    guests.buckets[hash % guests.bucket_count] = guest;
    *(guests.last ? &guests.last->next : &guests.first) = guest;
    guests.last = guest;
    guests.count++;
    return &guest->entry;
}

static void visit_module(const struct module *module,
                         void (*visit)(const struct catalog_entry *entry, void *context),
                         void *context)
{
    for (size_t i = 0; i < module->function_count; i++) {
        const struct ftrace_descriptor *function = &module->functions[i];
        struct catalog_entry entry = {
            .id = module->first_id + (uint32_t)i,
            .line = function->line,
            .name = follow(&function->name),
            .short_name = follow(&function->short_name),
            .file = follow(&function->file),
            .module = module->place.path,
            .is_excluded = module->is_excluded[i],
        };
        visit(&entry, context);
    }
}

void catalog_each(void (*visit)(const struct catalog_entry *entry, void *context), void *context)
{
    for (const struct module *module = modules; module; module = module->next)
        if (module->abi && module->first_id)
            visit_module(module, visit, context);
    for (const struct guest *guest = guests.first; guest; guest = guest->next)
        visit(&guest->entry, context);
}

static void log_entry(const struct catalog_entry *entry, void *thread)
{
    struct blob_function numbers = {entry->id, entry->line,
                                    (entry->is_guest ? FUNCTION_IS_GUEST : 0) |
                                        (entry->is_excluded ? FUNCTION_IS_EXCLUDED : 0)};
    struct blob_part parts[] = {{&numbers, sizeof numbers},
                                blob_text(entry->name),
                                blob_text(entry->short_name),
                                blob_text(entry->file),
                                blob_text(entry->module)};
    log_blob(thread, BLOB_FUNCTION, parts, sizeof parts / sizeof *parts);
}

static bool needs_names(const struct module *module)
{
    return module->abi && module->first_id && module->named_in != this_process->serial;
}

static bool needs_stubs_named(const struct module *module)
{
    return runtime.sink->wants_code && module->abi && module->is_linked &&
           (needs_names(module) || module->named_stubs != module->stubs[module->stub].start);
}

static void log_stubs(struct thread *thread, struct module *module)
{
    const struct code_range *stubs = &module->stubs[module->stub];
    struct blob_code code = {stubs->start, stubs->end - stubs->start};
    log_blob(thread, BLOB_CODE, &(struct blob_part){&code, sizeof code}, 1);
    module->named_stubs = stubs->start;
}

static const struct guest *first_unnamed_guest(void)
{
    if (guests.named_in != this_process->serial)
        guests.last_named = NULL;
    guests.named_in = this_process->serial;
    return guests.last_named ? guests.last_named->next : guests.first;
}

bool catalog_announce(struct thread *thread)
{
    if (runtime.has_lost_sink || !log_open(thread))
        return false;
    bool has_news = first_unnamed_guest() || switches_are_due(NULL);
    for (const struct module *module = modules; module; module = module->next)
        has_news |= needs_names(module) || needs_stubs_named(module) || switches_are_due(module);
    if (!has_news)
        return true;
    log_pause(thread);
    for (struct module *module = modules; module; module = module->next) {
        if (needs_stubs_named(module))
            log_stubs(thread, module);
        if (needs_names(module)) {
            visit_module(module, log_entry, thread);
            module->named_in = this_process->serial;
        }
        if (switches_are_due(module))
            switches_announce(thread, module);
    }
    if (switches_are_due(NULL))
        switches_announce(thread, NULL);
    for (const struct guest *guest = first_unnamed_guest(); guest; guest = guest->next) {
        log_entry(&guest->entry, thread);
        guests.last_named = guest;
    }
    log_resume(thread);
    return !thread->has_failed;
}
