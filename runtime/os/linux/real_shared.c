/* The real functions in a dynamic program: those that would have been bound without us. */
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <unistd.h>

#include "objects.h"
#include "os.h"
#include "real.h"

#define X(name, kind) #name,
static const char *const names[] = {INTERPOSED(X)};

/* Those that serve every caller, for good. */
static void *functions[INTERPOSED_COUNT];

/* The objects that came with the program precede all others in every search, and are never
 * unloaded. While we start before libc has set `environ`, they are all that the loader's list
 * holds. */
static void *find_among_the_first(const char *name)
{
    bool is_past_us = false;
    void *function = NULL;
    for (const struct link_map *map = _r_debug.r_map; map && !function; map = map->l_next) {
        if (is_past_us)
            function = object_function(&(struct object){map->l_addr, map->l_ld, 0}, name);
        is_past_us |= map->l_ld == _DYNAMIC;
    }
    return function;
}

/* Where libc precedes us there is none, and nobody calls our stand-in. */
static void *find_in_libc(enum interposed which)
{
    int saved_errno = errno;
    functions[which] = dlsym(RTLD_NEXT, names[which]);
    if (!functions[which])
        dlerror();
    errno = saved_errno;
    return functions[which];
}

void real_init(void)
{
    for (unsigned which = 0; which < INTERPOSED_COUNT; which++) {
        if (which >= INTERPOSED_FIRST_FROM_LIBC)
            find_in_libc(which);
        else if (!environ)
            functions[which] = find_among_the_first(names[which]);
    }
}

/* A plugin may bring a C++ runtime or an unwinder of its own. Which it has is told by a companion:
 * a function of the same library that the caller has had bound before it calls ours. */
static const char *const companions[INTERPOSED_FIRST_FROM_LIBC] = {
    [WHICH___cxa_begin_catch] = "__gxx_personality_v0",
    [WHICH__Unwind_SetIP] = "_Unwind_SetGR",
};

/* The thread's last answer. It holds while the same object has the same companion. */
static _Thread_local struct binding {
    struct object caller;
    void *const *import;
    void *companion, *function;
} bindings[INTERPOSED_FIRST_FROM_LIBC] OS_STATIC_TLS;

static void *find_for_caller(enum interposed which, const void *caller)
{
    struct binding known = bindings[which], found = {0};
    if (!object_holding(caller, &found.caller))
        return object_any_function(names[which]);
    if (known.caller.dynamic == found.caller.dynamic && known.caller.base == found.caller.base &&
        known.caller.end == found.caller.end && *known.import == known.companion)
        return known.function;
    struct object library;
    found.import = object_import(&found.caller, companions[which]);
    if (found.import && object_holding(found.companion = *found.import, &library) &&
        (found.function = object_function(&library, names[which]))) {
        bindings[which] = found;
        return found.function;
    }
    void *own = object_function(&found.caller, names[which]);
    return own ? own : object_any_function(names[which]);
}

void *real_function(enum interposed which, const void *caller)
{
    if (functions[which])
        return functions[which];
    return (unsigned)which < INTERPOSED_FIRST_FROM_LIBC ? find_for_caller(which, caller)
                                                        : find_in_libc(which);
}

uintptr_t real_landing_stack(void *set_ip, void *context)
{
    static uintptr_t (*lasting)(void *);
    bool is_lasting = set_ip == functions[WHICH__Unwind_SetIP];
    uintptr_t (*get_stack)(void *) = is_lasting ? lasting : NULL;
    struct object unwinder;
    if (!get_stack && object_holding(set_ip, &unwinder))
        get_stack = object_function(&unwinder, "_Unwind_GetCFA");
    if (is_lasting && !lasting)
        lasting = get_stack;
    return get_stack ? get_stack(context) : 0;
}
