/* Splits each function's own CPU time by source line, as its samples fell. */
#ifndef FTRACE_ANALYSIS_LINES_H
#define FTRACE_ANALYSIS_LINES_H

#include "analysis/profile.h"

struct line_row {
    uint32_t function;
    uint32_t line;    /* 0 for the time that no sample gives a line */
    const char *file; /* of the line, or else of the function */
    uint64_t samples;
    uint64_t ns, function_ns; /* a function's rows add up to the second, its exclusive CPU time */
};

/* The longest first. free(lines.items) releases it. */
struct lines {
    struct line_row *items;
    size_t count, capacity;
};

/* `profile` is the selection's, and is not grouped. Fails if the program has no lines. */
bool lines_build(struct lines *lines, const struct selection *selection,
                 const struct profile *profile, struct error *error);

#endif
