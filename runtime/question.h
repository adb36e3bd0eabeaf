/* Answers a test's question about a function or an edge. Heavy code, under the process lock. */
#ifndef FTRACE_QUESTION_H
#define FTRACE_QUESTION_H

#include "lookup.h"

struct question {
    const char *name;
    uint64_t (*calls_of)(uint32_t id); /* in the period that is asked about */
    bool has_callers;                  /* that period followed them */
    /* Gets the reason for a negative answer, and else the callers, if they are known. May be NULL.
     */
    struct message *message;
};

/* The count, or one of ftrace_calls()'s negative values. */
int64_t question_answer(const struct question *question);

#endif
