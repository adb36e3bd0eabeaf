/* A collector for VTune's JIT API. The client, jitprofiling.c in Intel's ittapi, opens the library
 * that INTEL_JIT_PROFILER64 names, calls Initialize() once, and passes each event on.
 *
 * Methods go by id, and one may have several regions of code. Inlined methods are not told apart:
 * their time stays with the method that holds them. */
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

/* Both are found by their first member. A region is in its method's list until that is unloaded,
 * and in `regions` until then or until its address is reused. */
struct region {
    uintptr_t address;
    struct region *next;
};

struct method {
    uintptr_t id;
    struct region *regions;
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *methods, *regions;

static int compare(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static void *find(void *const *tree, uintptr_t key)
{
    void **node = tfind(&key, tree, compare);
    return node ? *node : NULL;
}

static struct method *add_method(unsigned id, const char *name)
{
    size_t name_size = strlen(name) + 1;
    struct method *method = calloc(1, sizeof *method + name_size);
    if (!method)
        return NULL;
    method->id = id;
    memcpy(method->name, name, name_size);
    if (tsearch(method, &methods, compare))
        return method;
    free(method);
    return NULL;
}

/* The first name given for an id is the method's. */
static bool load(const struct load_event *event, bool is_update)
{
    if (!event->address || !event->size)
        return false;
    struct method *method = find(&methods, event->id);
    if (!method && !is_update && event->name)
        method = add_method(event->id, event->name);
    struct region *region = method ? malloc(sizeof *region) : NULL;
    if (!region)
        return false;
    *region = (struct region){(uintptr_t)event->address, method->regions};
    method->regions = region;
    struct region **node = tsearch(region, &regions, compare);
    if (node)
        *node = region;
    ftrace_code_load(method->name, event->address, event->size);
    return true;
}

static bool unload(unsigned id)
{
    struct method *method = find(&methods, id);
    if (!method)
        return false;
    for (struct region *region; (region = method->regions); free(region)) {
        method->regions = region->next;
        if (find(&regions, region->address) == region) {
            tdelete(region, &regions, compare);
            ftrace_code_unload((const void *)region->address);
        }
    }
    tdelete(method, &methods, compare);
    free(method);
    return true;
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
    bool is_taken = false;
    take_lock();
    if (type == EVENT_LOAD || type == EVENT_LOAD_V2 || type == EVENT_LOAD_V3 ||
        type == EVENT_UPDATE)
        is_taken = load(data, type == EVENT_UPDATE);
    else if (type == EVENT_UNLOAD)
        is_taken = unload(*(const unsigned *)data);
    drop_lock();
    return is_taken;
}
