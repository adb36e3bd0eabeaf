/* GCC's headers, in an order that works, and all that differs between its versions and targets. */
#ifndef FTRACE_GCC_H
#define FTRACE_GCC_H

#define INCLUDE_ALGORITHM
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

/* clang-format off */
#include <gcc-plugin.h>
#include <tree.h>
#include <gimple.h>
#include <tree-pass.h>
#include <ssa.h>
#include <cgraph.h>
#include <attribs.h>
#include <builtins.h>
#include <cfganal.h>
#include <cfghooks.h>
#include <cfgloop.h>
#include <cfgloopmanip.h>
#include <context.h>
#include <diagnostic-core.h>
#include <except.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <gimple-walk.h>
#include <gimplify.h>
#include <gimplify-me.h>
#include <graphds.h>
#include <langhooks.h>
#include <opts.h>
#include <target.h>
#include <toplev.h>
#include <tree-cfg.h>
#include <tree-cfgcleanup.h>
#include <tree-eh.h>
#include <tree-into-ssa.h>
#include <tree-nested.h>
#include <tree-scalar-evolution.h>
#include <tree-ssa-loop.h>
#include <tree-ssa-loop-manip.h>
#include <tree-ssa-loop-niter.h>
#include <varasm.h>
#include <rtl.h>
#include <memmodel.h>
#include <emit-rtl.h>
#include <alloc-pool.h>
#include <symbol-summary.h>
#include <sreal.h>
#if __has_include(<ipa-cp.h>)
#include <ipa-cp.h>
#endif
#include <ipa-prop.h>
#include <ipa-fnsummary.h>
/* clang-format on */

/* Only the C++ front end has this. Null unless `function` is a piece of a coroutine. */
tree coro_get_ramp_function(tree function) __attribute__((weak));
tree coro_get_actor_function(tree ramp) __attribute__((weak));

const char *type_as_string(tree type, int flags) __attribute__((weak));

inline void forbid_warnings(gimple *statement)
{
#if __has_include(<diagnostic-spec.h>) || __has_include(<gcc-diagnostic-spec.h>)
    suppress_warning(statement);
#else
    gimple_set_no_warning(statement, true);
#endif
}

/* C++'s "= default". The plugin headers lack dwarf2.h. */
inline bool is_defaulted(tree function)
{
    const int dw_at_defaulted = 0x8b;
    return lang_hooks.decls.decl_dwarf_attribute(function, dw_at_defaulted) > 0;
}

/* Becomes part of each function's target options, so it holds through LTO without the plugin. */
inline void forbid_red_zone()
{
#ifdef MASK_NO_RED_ZONE
    target_flags |= MASK_NO_RED_ZONE;
#endif
}

inline std::vector<class loop *> innermost_loops(function *body)
{
    std::vector<class loop *> loops;
    for (class loop *loop : *get_loops(body))
        if (loop && loop_outer(loop) && !loop->inner)
            loops.push_back(loop);
    return loops;
}

#endif
