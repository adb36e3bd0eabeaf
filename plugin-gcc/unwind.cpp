/* Sites for control that comes and goes by other ways than call and return. They are added while
 * the body still has its try blocks, and GCC lowers them with the rest. */
#include "functions.h"
#include "plugin.h"
#include "sites.h"

namespace ftrace
{
namespace
{

bool may_be_resumed(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    return (gimple_call_flags(call) & ECF_RETURNS_TWICE) ||
           (callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), "swapcontext"));
}

/* Turns off the passes that copy a block for each of its predecessors. It does so in the function's
 * own options, which go through LTO. */
void forbid_tail_duplication(tree function)
{
    cl_optimization before;
    cl_optimization_save(&before, &global_options, &global_options_set);
    flag_reorder_blocks = flag_reorder_blocks_and_partition = flag_tracer = flag_split_paths = 0;
    flag_thread_jumps = flag_tree_dom = flag_tree_vrp = flag_expensive_optimizations = 0;
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function) =
        build_optimization_node(&global_options, &global_options_set);
    cl_optimization_restore(&global_options, &global_options_set, &before);
}

/* GCC turns __builtin_setjmp into two paths that each know its result. It would then give each
 * path its own copy of the site, and the second arrival would look like a first. */
void arrive_after_builtin(gimple_stmt_iterator *at, gcall *call)
{
    forbid_tail_duplication(current_function_decl);
    tree result = create_tmp_reg(integer_type_node);
    tree destination = gimple_call_lhs(call);
    gimple_call_set_lhs(call, result);
    gsi_insert_after(at, build_site(cfun, FTRACE_SITE_ARRIVE, result), GSI_NEW_STMT);
    if (destination)
        gsi_insert_after(at, gimple_build_assign(destination, result), GSI_NEW_STMT);
}

tree add_arrival(gimple_stmt_iterator *at, bool *, walk_stmt_info *)
{
    gimple *statement = gsi_stmt(*at);
    if (gcall *call = dyn_cast<gcall *>(statement)) {
        if (gimple_call_builtin_p(call, BUILT_IN_SETJMP))
            arrive_after_builtin(at, call);
        else if (may_be_resumed(call))
            gsi_insert_after(at, build_site(cfun, FTRACE_SITE_ARRIVE), GSI_NEW_STMT);
    } else if (glabel *label = dyn_cast<glabel *>(statement)) {
        if (DECL_NONLOCAL(gimple_label_label(label))) /* a goto from a nested function */
            gsi_insert_after(at, build_site(cfun, FTRACE_SITE_LAND), GSI_NEW_STMT);
    }
    return NULL_TREE;
}

/* Fortran's procedures are pure without any attribute. */
tree forget_callee_purity(gimple_stmt_iterator *at, bool *, walk_stmt_info *)
{
    if (is_gimple_call(gsi_stmt(*at)))
        forget_purity(gimple_call_fndecl(gsi_stmt(*at)));
    return NULL_TREE;
}

void walk_statements(gbind *scope, walk_stmt_fn visit)
{
    walk_stmt_info walk = {};
    walk_gimple_seq_mod(gimple_bind_body_ptr(scope), visit, nullptr, &walk);
}

/* A cleanup that runs for exceptions alone; landings.cpp takes away most of them. In C++ that is a
 * try block whose handler is no catch. Elsewhere such a handler would end the unwinding. */
void exit_on_exception(function *body, gbind *scope)
{
    gimple_seq cleanup = gimple_seq_alloc_with_stmt(build_site(body, FTRACE_SITE_EXIT));
    if (!lang_GNU_CXX())
        cleanup = gimple_seq_alloc_with_stmt(
            gimple_build_eh_else(gimple_seq_alloc_with_stmt(gimple_build_nop()), cleanup));
    gtry *guarded = gimple_build_try(gimple_bind_body(scope), cleanup,
                                     lang_GNU_CXX() ? GIMPLE_TRY_CATCH : GIMPLE_TRY_FINALLY);
    gimple_bind_set_body(scope, gimple_seq_alloc_with_stmt(guarded));
}

} // namespace

unsigned prepare_unwinding(function *body)
{
    gbind *scope = as_a<gbind *>(gimple_seq_first_stmt(gimple_body(body->decl)));
    forget_purity(body->decl);
    walk_statements(scope, forget_callee_purity);
    choose_descriptor(body->decl);
    if (!descriptor_of(body->decl))
        return 0;
    walk_statements(scope, add_arrival);
    if (flag_exceptions)
        exit_on_exception(body, scope);
    return 0;
}

} // namespace ftrace
