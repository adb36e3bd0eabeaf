/* Finds the function that a test means by a name. Heavy code, under the process lock. */
#ifndef FTRACE_LOOKUP_H
#define FTRACE_LOOKUP_H

#include "catalog.h"
#include "thread.h"

/* Text of MESSAGE_SIZE bytes at most; the rest is dropped. */
struct message {
    char *text;
    size_t length;
};
__attribute__((format(printf, 2, 3))) void message_add(struct message *message, const char *format,
                                                       ...);

/* The function's calls over all its ids, or one of ftrace_calls()'s negative values. */
int64_t lookup_calls(const char *name, uint64_t (*calls_of)(uint32_t id));
/* Says why the name gave that value, and what might be meant. */
void lookup_explain(const char *name, int64_t value, struct message *message);

#endif
