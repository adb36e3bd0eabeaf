#include "chains.h"

#include <string.h>

#include "text.h"

#define MARK_PREFIX "/* ftrace-chain "

char *ftrace_chain_mark_text(const struct ftrace_target *target)
{
    static _Atomic unsigned marks;
    return ftrace_format(MARK_PREFIX "%u */\n%s %#x", marks++, target->word_directive,
                         target->chain_mark);
}

bool ftrace_is_chain_mark(const char *text)
{
    return strncmp(text, MARK_PREFIX, strlen(MARK_PREFIX)) == 0;
}
