/* POSIX's fnmatch() with no flags, byte by byte. Windows has none, and it takes no spans. Text also
 * matches itself, so a name such as "operator[]" needs no escapes. */
#ifndef FTRACE_NAMING_GLOB_H
#define FTRACE_NAMING_GLOB_H

#include "naming/syntax.h"

bool glob_fits(struct span pattern, struct span text);
/* Matches the whole path, or its end from after any slash. */
bool glob_fits_path(struct span pattern, struct span path);

#endif
