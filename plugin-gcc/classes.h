/* What the plugin asks of C++ classes. It runs in other front ends too, where there are none. */
#ifndef FTRACE_GCC_CLASSES_H
#define FTRACE_GCC_CLASSES_H

#include "gcc.h"

namespace ftrace
{

/* A copy or move constructor that is declared "= default" and is not trivial. */
bool is_counted_default(tree function);

/* The inline copy and move constructors of the classes that the unit has functions of. Those that
 * are defaulted, or a template's, have no body unless they are used, and need a count of 0. */
std::vector<tree> inline_copiers();

/* Asks to be told of each variable, for variable_holding(). */
void watch_variables(const char *plugin);
/* For a lambda's operator(): the first variable beside it that has its type, or the std::function
 * that it initialises. Else null. */
const char *variable_holding(tree function);

} // namespace ftrace

#endif
