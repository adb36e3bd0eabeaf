/* Finds a C++ plugin through $ORIGIN, and loads it with RTLD_LOCAL. It throws and catches. */
#include <dlfcn.h>

int main(void)
{
    for (int i = 0; i < 10; i++) {
        void *plugin = dlopen("plugin.so", RTLD_NOW | RTLD_LOCAL);
        int (*attempt)(void) = plugin ? (int (*)(void))dlsym(plugin, "attempt") : 0;
        if (!attempt || attempt() != 7 || dlerror() || dlclose(plugin) != 0)
            return 1;
    }
    return 0;
}
