/* A traced library, which the loader finds by its opener's RUNPATH. */
#include <dlfcn.h>

#include "library.h"

static int at_load;

__attribute__((constructor)) static void loaded(void)
{
    at_load = twice(1);
}

/* The next after this one is the library's. */
int thrice(int value)
{
    unary *next = (unary *)dlsym(RTLD_NEXT, "thrice");
    return next && next != thrice ? next(value) + 1 : -1;
}

int plugged(int value)
{
    return picked(value) + at_load;
}
