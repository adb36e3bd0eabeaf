/* Text in double quotes, with the escapes \\ \" \n \t \r \xNN and \uNNNN. */
#ifndef FTRACE_NAMING_QUOTE_H
#define FTRACE_NAMING_QUOTE_H

#include "naming/syntax.h"

/* The end of the quoted text that starts `text`, or NULL if none does. */
const char *quote_end(struct span text);

static inline bool quote_is_whole(struct span text)
{
    return quote_end(text) == text.end;
}

/* Removes one character or escape, stores the bytes that it stands for, and says how many. */
size_t quote_take(struct span *rest, char bytes[3]);

/* Whether `written` is `text`: in quotes, or as it is, or as the tools print it, with its control
 * characters escaped. */
bool quote_spells(struct span written, struct span text);

/* As strstr(), from `from` on in `line`, but it passes over quoted names and files. */
const char *quote_find_outside(const char *line, const char *from, const char *wanted);

#endif
