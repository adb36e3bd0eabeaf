/* This runs after GCC has warned about the body as written, and has outlined its OpenMP regions.
 * Those get no landings, since they may run on a thread where the function has no frame. */
#include "arguments.h"
#include "functions.h"
#include "plugin.h"
#include "sites.h"
#include "tail_calls.h"

namespace ftrace
{
namespace
{

void insert_before(gimple *statement, gasm *site)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_before(&at, site, GSI_SAME_STMT);
}

void place_exits(function *body, const std::map<gimple *, gcall *> &tail_calls)
{
    edge out;
    edge_iterator edges;
    FOR_EACH_EDGE(out, edges, EXIT_BLOCK_PTR_FOR_FN(body)->preds) {
        gimple *last = gsi_stmt(gsi_last_nondebug_bb(out->src));
        auto tail_call = tail_calls.find(last);
        insert_before(tail_call == tail_calls.end() ? last : tail_call->second,
                      build_site(body, FTRACE_SITE_EXIT));
    }
}

/* A pad that only ends lifetimes hands over to the next one, and GCC removes it if left empty. */
bool only_rethrows(basic_block block)
{
    gimple_stmt_iterator at = gsi_start_bb(block);
    while (!gsi_end_p(at) && is_marker(gsi_stmt(at)))
        gsi_next(&at);
    return !gsi_end_p(at) && gimple_code(gsi_stmt(at)) == GIMPLE_RESX;
}

void place_landings(function *body)
{
    for (eh_landing_pad pad : *body->eh->lp_array) {
        if (!pad || !pad->post_landing_pad)
            continue;
        basic_block block = label_to_block(body, pad->post_landing_pad);
        if (!block || only_rethrows(block))
            continue;
        gimple_stmt_iterator at = gsi_after_labels(block);
        gsi_insert_before(&at, build_site(body, FTRACE_SITE_LAND), GSI_SAME_STMT);
    }
}

/* Some builtins, such as malloc, may be the program's own. */
bool may_call(gimple *statement)
{
    if (gimple_code(statement) == GIMPLE_ASM)
        return !is_site(statement);
    return is_gimple_call(statement) && !gimple_call_internal_p(statement) &&
           !is_inexpensive_builtin(gimple_call_fndecl(statement));
}

bool calls_nothing(function *body)
{
    basic_block block;
    FOR_EACH_BB_FN(block, body) {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (may_call(gsi_stmt(at)))
                return false;
    }
    return true;
}

} // namespace

unsigned place_sites(function *body)
{
    if (!descriptor_of(body->decl))
        return 0;
    std::map<gimple *, gcall *> tail_calls = isolate_tail_calls(body);
    place_exits(body, tail_calls);
    place_landings(body);
    Site entry =
        site_of(body, is_coroutine_actor(body->decl) ? FTRACE_SITE_REENTER : FTRACE_SITE_ENTER);
    entry.calls_nothing = calls_nothing(body);
    gasm *site = build_site(entry);
    gsi_insert_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(body)), site);
    if (wants_values(body->decl))
        place_values(body, site);
    place_coroutine_values(body, site);
    return tail_calls.empty() ? 0 : TODO_cleanup_cfg;
}

} // namespace ftrace
