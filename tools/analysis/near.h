/* Finds the names that come closest to one that matched nothing. */
#ifndef FTRACE_ANALYSIS_NEAR_H
#define FTRACE_ANALYSIS_NEAR_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum { NEAR_MATCHES = 5, NEAR_LENGTH = 128 };

struct near {
    char wanted[NEAR_LENGTH];
    size_t length, tolerance;
    struct {
        const char *name;
        size_t distance;
    } best[NEAR_MATCHES + 1];
    size_t count;
};

/* With `any`, for short lists, even distant names are offered. */
struct near near_begin(const char *wanted, bool any);
/* `name` must last until near_fail(). */
void near_consider(struct near *near, const char *name);
/* Adds the closest names to the message that `error` already has, and returns false. */
bool near_fail(const struct near *near, struct error *error);

#endif
