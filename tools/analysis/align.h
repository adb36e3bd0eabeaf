/* Pairs the old and new versions of functions that their names cannot pair: the lambdas of a scope,
 * whose numbers shift, or overloads whose types changed. */
#ifndef FTRACE_ANALYSIS_ALIGN_H
#define FTRACE_ANALYSIS_ALIGN_H

#include <stdint.h>

#include "naming/syntax.h"

#define ALIGN_UNPAIRED SIZE_MAX

struct align_count {
    uint64_t calls;
    bool is_known;
};

struct align_item {
    struct align_count own;
    /* Of the last lambda in its name: its own, or a template's argument. Else 0 and empty. */
    long number;
    struct span closure, signature; /* main::{lambda(int)#1} and (int) */
    bool is_that_lambda;
    struct align_count of_lambda; /* from align_share_calls() */
};

/* The result points into `name`. */
struct align_item align_item(const char *name, uint64_t calls, bool knows_calls);
/* Tells the items of one run, which lie `stride` bytes apart, the calls of the lambdas that they
 * mention, so that an instance such as sort<lambda> goes where its lambda does. */
void align_share_calls(struct align_item *items, size_t count, size_t stride);

/* Both lists are in the order of the source, which pairs keep. Like counts draw two together, and a
 * shift in the numbers needs such evidence. Past a million possible pairs, only the order counts.
 * Returns the index of each old item's partner. The caller frees it. */
size_t *align(const struct align_item *old, size_t old_count, const struct align_item *new,
              size_t new_count);

#endif
