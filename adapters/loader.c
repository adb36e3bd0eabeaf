/* `ftrace record --guest` preloads this into every process. If that is a stock interpreter of a
 * version that has an adapter, it opens the adapter. Interpreters are known by weak references, so
 * in any other program it calls nothing. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/adapter.h"
#include "common/vm.h"

extern const unsigned long Py_Version __attribute__((weak)); /* from 3.11 on */
extern const char lua_ident[] __attribute__((weak));
extern void sqGetInterpreterProxy(void) __attribute__((weak));
extern const int ruby_api_version[] __attribute__((weak));

/* A program that only embeds a VM is left alone. So is a VM that was built with the plugin, unless
 * it is asked for by name: a hook would change the counts of its own functions. */
static bool is_wanted(const char *vm, const void *address)
{
    const char *choice = getenv("FTRACE_GUEST");
    if (!choice || (strcmp(choice, "auto") == 0 ? vm_is_traced(address) : strcmp(choice, vm) != 0))
        return false;
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return false;
    const char *name = basename(path);
    return strncmp(name, vm, strlen(vm)) == 0 && strchr("0123456789-", name[strlen(vm)]);
}

/* `file` is relative to this library's folder. */
static void boot(const char *file, char **arguments)
{
    Dl_info self;
    char own[PATH_MAX], path[2 * PATH_MAX];
    if (!dladdr((void *)boot, &self) || !realpath(self.dli_fname, own))
        return;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(own) - own), own, file);
    void *adapter = dlopen(path, RTLD_NOW);
    __typeof__(ftrace_adapter_boot) *start = adapter ? dlsym(adapter, "ftrace_adapter_boot") : NULL;
    if (start)
        start(path, arguments);
    else
        dlerror();
}

__attribute__((constructor)) static void load(int count, char **arguments)
{
    (void)count;
    int saved_errno = errno;
    if (&Py_Version && is_wanted("python", &Py_Version)) {
        boot("python.so", arguments);
    } else if (lua_ident && is_wanted("lua", lua_ident)) {
        const char *version = strstr(lua_ident, " Lua ");
        char file[64];
        snprintf(file, sizeof file, "../../lua/%.3s/ftrace.so", version ? version + 5 : "");
        boot(file, arguments);
    } else if (sqGetInterpreterProxy && is_wanted("squeakvm", NULL /* it hooks nothing */)) {
        boot("squeak/so.FtracePlugin", arguments);
    }
    errno = saved_errno;
}

/* RTLD_NEXT does not see a library that was opened privately. */
static void *next_definition(const char *name, const void *own)
{
    void *found = dlsym(RTLD_NEXT, name);
    for (struct link_map *map = _r_debug.r_map; map && (!found || found == own);
         map = map->l_next) {
        void *library = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
        found = library ? dlsym(library, name) : NULL;
        if (library)
            dlclose(library);
    }
    return found;
}

/* The `ruby` command calls this in libruby, once the script is compiled. */
ADAPTER_EXPORT int ruby_run_node(void *script)
{
    void *volatile seen_by_the_collector = script;
    if (ruby_api_version && is_wanted("ruby", ruby_api_version)) {
        char file[64];
        snprintf(file, sizeof file, "ruby-%d.%d/ftrace.so", ruby_api_version[0],
                 ruby_api_version[1]);
        boot(file, NULL);
    }
    __typeof__(ruby_run_node) *run = next_definition("ruby_run_node", (void *)ruby_run_node);
    return run(seen_by_the_collector);
}
