#ifndef FTRACE_LIBCALLS_LIBRARIES_H
#define FTRACE_LIBCALLS_LIBRARIES_H

#include "imports.h"

/* The path of the library whose function an import is, or will be once it is bound. NULL if it is
 * no function, if nothing defines it yet, or if it is in a module that has sites of its own. Call
 * it with the loader's lock held. */
const char *libraries_find(const struct import *import);

#endif
