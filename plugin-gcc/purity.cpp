/* The front ends fold a call to a const or pure function as they parse it, so the attribute has to
 * go as soon as it is written. GCC still infers it for bodies that get no sites. */
#include "functions.h"
#include "plugin.h"

namespace ftrace
{
namespace
{

bool may_be_traced(tree declaration)
{
    if (!declaration || TREE_CODE(declaration) != FUNCTION_DECL || fndecl_built_in_p(declaration) ||
        DECL_SOURCE_LOCATION(declaration) <= BUILTINS_LOCATION || opts_out(declaration))
        return false;
    if (lang_GNU_Fortran()) /* Intrinsics are library functions, declared at their first use. */
        return DECL_NAME(declaration) && IDENTIFIER_POINTER(DECL_NAME(declaration))[0] != '_';
    return !in_system_header(declaration) || (options.system_headers && DECL_INITIAL(declaration));
}

} // namespace

void drop_purity_attributes(tree declaration, tree *attributes)
{
    if (!(lookup_attribute("const", *attributes) || lookup_attribute("pure", *attributes)) ||
        !may_be_traced(declaration))
        return;
    /* Several declarators may share the list. */
    *attributes = remove_attribute("const", remove_attribute("pure", copy_list(*attributes)));
}

void forget_purity(tree declaration)
{
    if (!declaration || TREE_CODE(declaration) != FUNCTION_DECL ||
        !(TREE_READONLY(declaration) || DECL_PURE_P(declaration)) || DECL_ARTIFICIAL(declaration) ||
        !may_be_traced(declaration))
        return;
    TREE_READONLY(declaration) = false;
    DECL_PURE_P(declaration) = false;
    DECL_LOOPING_CONST_OR_PURE_P(declaration) = false;
}

} // namespace ftrace
