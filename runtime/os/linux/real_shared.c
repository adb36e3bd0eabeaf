/* The real functions in a dynamic program: those that would have been bound without us. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stddef.h>

#include "interposed.h"
#include "jumps.h"

#define X(name, kind) #name,
static const char *const names[] = {INTERPOSED(X)};
static void *functions[sizeof names / sizeof *names];

/* Looks in the object and its dependencies. The object that has it then stays loaded. */
static void *find_from(const struct link_map *object, const char *name)
{
    void *handle = *object->l_name ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return NULL;
    void *function = dlsym(handle, name);
    Dl_info found, ours;
    if (!function || !dladdr(function, &found) || !dladdr(functions, &ours) ||
        found.dli_fbase == ours.dli_fbase || !dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
        function = NULL;
    dlclose(handle);
    return function;
}

/* A C++ runtime that came in with a plugin, under RTLD_LOCAL, is not next after us. */
static void *find_in_local_scope(const char *name, const void *caller)
{
    Dl_info info;
    struct link_map *object = NULL;
    void *function = NULL;
    if (dladdr1(caller, &info, (void **)&object, RTLD_DL_LINKMAP))
        function = find_from(object, name);
    for (object = _r_debug.r_map; object && !function; object = object->l_next)
        function = find_from(object, name);
    dlerror();
    return function;
}

void *jumps_real_function(unsigned which, const void *caller)
{
    if (!functions[which]) {
        int saved_errno = errno;
        void *function = dlsym(RTLD_NEXT, names[which]);
        functions[which] =
            function || !caller ? function : find_in_local_scope(names[which], caller);
        errno = saved_errno;
    }
    return functions[which];
}
