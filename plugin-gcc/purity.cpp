/* The front ends fold a call to a const or pure function as they parse it, so the attribute has to
 * go as soon as it is declared. GCC still infers it for bodies that get no sites. */
#include "functions.h"
#include "plugin.h"

namespace ftrace
{

void forget_purity(tree declaration)
{
    if (!declaration || TREE_CODE(declaration) != FUNCTION_DECL ||
        !(TREE_READONLY(declaration) || DECL_PURE_P(declaration)))
        return;
    if (fndecl_built_in_p(declaration) || DECL_ARTIFICIAL(declaration) ||
        DECL_SOURCE_LOCATION(declaration) <= BUILTINS_LOCATION || opts_out(declaration))
        return;
    if (in_system_header(declaration) && !(options.system_headers && DECL_INITIAL(declaration)))
        return;
    /* Fortran's intrinsics are library functions, declared where they are first used. */
    if (DECL_NAME(declaration) && lang_GNU_Fortran() &&
        IDENTIFIER_POINTER(DECL_NAME(declaration))[0] == '_')
        return;
    TREE_READONLY(declaration) = false;
    DECL_PURE_P(declaration) = false;
    DECL_LOOPING_CONST_OR_PURE_P(declaration) = false;
}

} // namespace ftrace
