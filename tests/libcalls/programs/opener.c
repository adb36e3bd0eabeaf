#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "library.h"

int main(int count, char **arguments)
{
    int sum = 0;
    for (int i = 0; count > 1 && i < atoi(arguments[1]); i++) {
        void *plugin = dlopen("libplugin.so", RTLD_LAZY);
        if (!plugin)
            return 1;
        sum += ((unary *)dlsym(plugin, "plugged"))(1) + ((unary *)dlsym(plugin, "thrice"))(2);
        dlclose(plugin);
    }
    printf("%d\n", sum);
    return 0;
}
