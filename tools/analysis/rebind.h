/* Follows the functions of a file of expectations through edits that changed their names. */
#ifndef FTRACE_ANALYSIS_REBIND_H
#define FTRACE_ANALYSIS_REBIND_H

#include "analysis/counts.h"

/* One place where the file names a function. */
struct mention {
    char *text;
    uint64_t calls; /* as the file has them, if it `knows_calls` */
    bool knows_calls;

    char *new_text; /* a guess at its present name, or NULL to keep it; the caller frees it */
    bool is_gone;   /* it is a lambda whose number seems to have passed to another */
};

/* Considers lambdas that are named by number, and names that no function has any longer. Mentions
 * with one text get one answer. */
void rebind(const struct counts *counts, struct mention *mentions, size_t count);

#endif
