/* Shorter forms of C++ names. The caller frees each result. */
#ifndef FTRACE_ANALYSIS_SHORTEN_H
#define FTRACE_ANALYSIS_SHORTEN_H

#include <stddef.h>

/* Takes from the inside of a printable name, as naming/brief.h does, until it fits `width` columns.
 * The function's own name stays, as does text after the name, so the result may still be too wide.
 * A name that fits, or is not C++, comes back as it is. */
char *shorten_name(const char *name, size_t width);

/* As shorten_name(), and then cut in the middle if need be. `width` is at least 8. */
char *shorten_to_fit(const char *name, size_t width);

/* What all instances of a function's template have in common, "app::Box<*>::get", with no
 * parameters. NULL if it is no instance. */
char *shorten_to_template(const char *name);
/* The same for any function, and without the numbers of lambdas: what a change of types leaves of a
 * name. NULL if it is not C++. */
char *shorten_to_family(const char *name);

#endif
