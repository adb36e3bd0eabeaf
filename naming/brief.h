/* Shortens a C++ name from the inside, step by step: the return type and what source code leaves
 * unsaid, template arguments, parameters, and last the outer scopes. What is left, such as
 * "basic_json<…>::parse(…)", is still a name that fits the function. */
#ifndef FTRACE_NAMING_BRIEF_H
#define FTRACE_NAMING_BRIEF_H

#include "naming/syntax.h"

enum { BRIEF_STEPS = 11, BRIEF_WIDTH = 100, BRIEF_SIZE = 256 };

/* Terminated text. What does not fit in `size` bytes is dropped. */
struct brief {
    char *text;
    size_t size, length;
};

/* Text after the name stays. False if the name has not the shape of C++. */
bool brief_write(struct brief *out, const char *name, unsigned step);
/* For a list of choices. False, with nothing written, for a name that is short or not C++. */
bool brief_for_message(char text[BRIEF_SIZE], const char *name);

#endif
