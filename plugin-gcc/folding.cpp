/* The C++ front end evaluates each call of a constexpr function or a lambda whose arguments happen
 * to be constant, unless inlining is off, as it is at -O0. So it is off while the source is parsed.
 * What the language requires to be constant is evaluated all the same. */
#include "plugin.h"

namespace ftrace
{
namespace
{

/* A value of flag_no_inline that is true, and that no option gives. */
const int only_for_parsing = 2;

/* An optimize attribute or pragma takes a copy of the flags as they are while parsing. */
void allow_inlining_in(tree function)
{
    tree &own = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function);
    if (!own || TREE_OPTIMIZATION(own)->x_flag_no_inline != only_for_parsing)
        return;
    gcc_options flags = global_options, flags_set = global_options_set;
    cl_optimization_restore(&flags, &flags_set, TREE_OPTIMIZATION(own));
    flags.x_flag_no_inline = 0;
    own = build_optimization_node(&flags, &flags_set);
}

} // namespace

void forbid_folding()
{
    if (lang_GNU_CXX() && !flag_no_inline && symtab->state == PARSING)
        flag_no_inline = only_for_parsing;
}

void allow_inlining()
{
    if (flag_no_inline == only_for_parsing)
        flag_no_inline = 0;
    cgraph_node *node;
    FOR_EACH_FUNCTION(node) {
        allow_inlining_in(node->decl);
    }
}

} // namespace ftrace
