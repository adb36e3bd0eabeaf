/* Assertions about call counts, such as "parse == 3" or "main -> parse <= 1". */
#ifndef FTRACE_ANALYSIS_EXPECTATION_H
#define FTRACE_ANALYSIS_EXPECTATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum relation { EQUAL, NOT_EQUAL, AT_MOST, AT_LEAST, BELOW, ABOVE, RELATIONS };

struct expectation {
    char *subject; /* what stands before the relation; the caller frees it */
    enum relation relation;
    uint64_t count;
    size_t subject_start, subject_end, count_start, count_end; /* where they stand in the text */
};

/* A "#" after the count starts a comment. Returns false if `text` is no expectation. */
bool expectation_parse(const char *text, struct expectation *expectation);
bool expectation_holds(const struct expectation *expectation, uint64_t calls);
const char *relation_symbol(enum relation relation);

#endif
