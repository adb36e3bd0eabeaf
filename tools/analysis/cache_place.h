/* What the cache needs of the operating system. */
#ifndef FTRACE_ANALYSIS_CACHE_PLACE_H
#define FTRACE_ANALYSIS_CACHE_PLACE_H

#include <stdbool.h>

/* The user's folder for caches, or NULL. The caller frees it. */
char *cache_place_home(void);
/* Makes the folder if need be. False unless only this user can write to it. */
bool cache_place_prepare(const char *folder);
/* The path of this program. */
const char *cache_place_program(void);

#endif
