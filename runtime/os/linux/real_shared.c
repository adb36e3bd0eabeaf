/* The real functions in a dynamic program: those that would have been bound without us. */
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <unistd.h>

#include "imports.h"
#include "os.h"
#include "real.h"

#define X(name, kind) #name,
static const char *const names[] = {INTERPOSED(X)};

/* A process has one libc, but a plugin may bring a C++ runtime or an unwinder of its own. Which it
 * has is told by a companion: a function of the same library, whose address the caller has been
 * given. */
static const struct family {
    enum interposed which;
    const char *companion;
} families[] = {
    {WHICH___cxa_begin_catch, "__gxx_personality_v0"},
    {WHICH__Unwind_SetIP, "_Unwind_SetGR"},
    {WHICH__Unwind_Find_FDE, "_Unwind_GetCFA"},
};
enum { FAMILIES = sizeof families / sizeof *families };

/* FAMILIES for one of libc's. */
static size_t family_of(enum interposed which)
{
    size_t family = 0;
    while (family < FAMILIES && families[family].which != which)
        family++;
    return family;
}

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
        if (family_of(which) == FAMILIES)
            find_in_libc(which);
        else if (!environ)
            functions[which] = find_among_the_first(names[which]);
    }
}

/* The thread's last answer. It holds while the same object has the same companion. */
static _Thread_local struct binding {
    struct object caller;
    void *const *import;
    void *companion, *function;
} bindings[FAMILIES] OS_STATIC_TLS;

static void *find_for_caller(enum interposed which, const void *caller)
{
    size_t family = family_of(which);
    struct binding known = bindings[family], found = {0};
    if (!object_holding(caller, &found.caller))
        return object_any_function(names[which]);
    if (known.caller.dynamic == found.caller.dynamic && known.caller.base == found.caller.base &&
        known.caller.end == found.caller.end && *known.import == known.companion)
        return known.function;
    struct object library;
    found.import = imports_find(&found.caller, families[family].companion);
    if (found.import && object_holding(found.companion = *found.import, &library) &&
        (found.function = object_function(&library, names[which]))) {
        bindings[family] = found;
        return found.function;
    }
    void *own = object_function(&found.caller, names[which]);
    return own ? own : object_any_function(names[which]);
}

void *real_function(enum interposed which, const void *caller)
{
    if (functions[which])
        return functions[which];
    return family_of(which) < FAMILIES ? find_for_caller(which, caller) : find_in_libc(which);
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
