/* Compares a C++ name as a person writes it with one as the demangler does. */
#ifndef FTRACE_NAMING_SPELLING_H
#define FTRACE_NAMING_SPELLING_H

#include "naming/syntax.h"

/* How well a written name fits a function, the best first. */
enum name_fit {
    FIT_EXACT,  /* it is the function's name or short name */
    FIT_SPACES, /* it is one of those but for spaces */
    /* It says all the same, in the source's spelling. What it leaves out is added as bits: */
    FIT_WHOLE = 8,
    WITHOUT_CONST = 1,
    WITHOUT_DETAIL = 2, /* template arguments, or an unspoken namespace */
    WITHOUT_SCOPES = 4,
    FIT_GLOB = 16,
    FIT_NONE
};

/* Both are paths. Where `path` is a short name, `own` has the function's parameters; else it is
 * NULL. Types that lie more than 24 lists deep fit nothing. */
enum name_fit spelling_compare(struct span written, struct span path, const struct name_part *own);

/* Whether two functions' paths differ only in template arguments and parameters. */
bool spelling_is_one_family(struct span a, struct span b, bool minds_lambda_numbers);

#endif
