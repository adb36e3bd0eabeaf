/* A collector for VTune's JIT API. The client, jitprofiling.c in Intel's ittapi, opens the library
 * that INTEL_JIT_PROFILER64 names, calls Initialize() once, and passes each event on.
 *
 * Each client in a process numbers its methods from 1, so they go by the calling module and the id.
 * One may have several regions of code. Inlined methods are not told apart: their time stays with
 * the method that holds them. */
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "bridge.h"

enum { NOTHING_RUNNING, SAMPLING_ON };
enum {
    EVENT_SHUTDOWN = 2,
    EVENT_LOAD = 13,
    EVENT_UNLOAD,
    EVENT_UPDATE,
    EVENT_INLINE_LOAD,
    EVENT_LOAD_V2 = 21,
    EVENT_LOAD_V3,
};

/* How every version of iJIT_Method_Load begins. For an unload, clients often pass the id alone. */
struct load_event {
    unsigned id;
    const char *name;
    const void *address;
    unsigned size;
};

struct key {
    uintptr_t client, number;
};

/* Both are found by their first member. A region is in its method's list until that is unloaded,
 * and in `regions` until then or until its address is reused. */
struct region {
    struct key address; /* of no client */
    struct region *next;
};

struct method {
    struct key id;
    struct region *regions;
    char *name; /* the latest */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *methods, *regions;

static int compare(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct key));
}

static void *find(void *const *tree, struct key key)
{
    void **node = tfind(&key, tree, compare);
    return node ? *node : NULL;
}

static struct method *name_method(struct key id, const char *name)
{
    struct method *method = find(&methods, id);
    if (!method && (method = calloc(1, sizeof *method))) {
        method->id = id;
        if (!tsearch(method, &methods, compare)) {
            free(method);
            return NULL;
        }
    }
    if (method) {
        free(method->name);
        method->name = strdup(name);
    }
    return method;
}

/* An update, or a load with no name, goes by the name that the id has. */
static bool load(uintptr_t client, const struct load_event *event, bool is_update)
{
    if (!event->address || !event->size)
        return false;
    struct key id = {client, event->id};
    struct method *method =
        !is_update && event->name ? name_method(id, event->name) : find(&methods, id);
    struct region *region = method && method->name ? malloc(sizeof *region) : NULL;
    if (!region)
        return false;
    *region = (struct region){{0, (uintptr_t)event->address}, method->regions};
    method->regions = region;
    struct region **node = tsearch(region, &regions, compare);
    if (node)
        *node = region;
    ftrace_code_load(method->name, event->address, event->size);
    return true;
}

static bool unload(struct key id)
{
    struct method *method = find(&methods, id);
    if (!method)
        return false;
    for (struct region *region; (region = method->regions); free(region)) {
        method->regions = region->next;
        if (find(&regions, region->address) == region) {
            tdelete(region, &regions, compare);
            ftrace_code_unload((const void *)region->address.number);
        }
    }
    tdelete(method, &methods, compare);
    free(method->name);
    free(method);
    return true;
}

/* If the module holds the address, replaces that with the module's own. */
static int match_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    uintptr_t *address = context;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            *address - module->dlpi_addr - part->p_vaddr < part->p_memsz) {
            *address = module->dlpi_addr;
            return 1;
        }
    }
    return 0;
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

BRIDGE_EXPORT unsigned Initialize(void)
{
    return ftrace_code_load ? SAMPLING_ON : NOTHING_RUNNING;
}

/* Returns 1 on success, and 0 for an event that is unknown or unfit. */
BRIDGE_EXPORT unsigned NotifyEvent(unsigned type, void *data)
{
    if (type == EVENT_SHUTDOWN || type == EVENT_INLINE_LOAD)
        return true;
    if (!data || !ftrace_code_load)
        return false;
    uintptr_t client = (uintptr_t)__builtin_return_address(0);
    if (!dl_iterate_phdr(match_module, &client))
        client = 0;
    bool is_taken = false;
    take_lock();
    if (type == EVENT_LOAD || type == EVENT_LOAD_V2 || type == EVENT_LOAD_V3 ||
        type == EVENT_UPDATE)
        is_taken = load(client, data, type == EVENT_UPDATE);
    else if (type == EVENT_UNLOAD)
        is_taken = unload((struct key){client, *(const unsigned *)data});
    drop_lock();
    return is_taken;
}
