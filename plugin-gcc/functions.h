/* Which functions are traced, and under which descriptor. */
#ifndef FTRACE_GCC_FUNCTIONS_H
#define FTRACE_GCC_FUNCTIONS_H

#include "gcc.h"

namespace ftrace
{

/* Whether an attribute forbids sites. */
bool opts_out(tree declaration);

bool in_system_header(tree declaration);

/* The part of a coroutine that runs its body, each time it is resumed. */
bool is_coroutine_actor(tree declaration);
/* That part, given itself or the function that the source calls; else NULL_TREE. */
tree coroutine_actor_of(tree declaration);

/* Decides whether a body that is about to be lowered gets sites, and notes the answer on it. */
void choose_descriptor(tree declaration);

/* The symbol that choose_descriptor() gave this function or the one that it is a clone of. Null if
 * it is not traced. */
const char *descriptor_of(tree declaration);

/* Whether an option asks for the parameters and the result of this traced function. */
bool wants_values(tree declaration);

/* Adds top-level asm to the unit, and frees the text. */
void emit(char *text);

/* The note goes with the function to its clones, and through LTO. */
void note_tail_calls_are_kept(tree declaration);
bool are_tail_calls_kept(tree declaration);

} // namespace ftrace

#endif
