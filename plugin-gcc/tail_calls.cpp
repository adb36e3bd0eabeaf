#include "tail_calls.h"

#include "functions.h"
#include "plugin.h"

namespace ftrace
{
namespace
{

/* Bounds a walk through the graph, which may have gone into an empty loop. */
const int walk_limit = 1000;

bool is_required(const gcall *call)
{
    return gimple_call_must_tail_p(call) || gimple_call_tail_p(call);
}

/* Follows control from a call for as long as nothing happens but the copying of its result. */
class ResultWalk
{
  public:
    ResultWalk(function *body, gcall *call) : body(body), call(call), result(gimple_call_lhs(call))
    {
    }

    std::vector<Site> exits; /* those passed, innermost first */

    /* The return that the call leads straight to, or null. */
    greturn *find_return()
    {
        if (result && !is_local(result))
            return nullptr;
        basic_block block = gimple_bb(call);
        gimple_stmt_iterator at = gsi_for_stmt(call);
        gsi_next(&at);
        for (int steps = 0; steps < walk_limit; steps++) {
            if (gsi_end_p(at)) {
                edge next = next_edge(block);
                if (!next)
                    return nullptr;
                block = next->dest;
                pass_phis(next);
                at = gsi_start_bb(block);
            } else if (greturn *end = dyn_cast<greturn *>(gsi_stmt(at))) {
                return returns_result(gimple_return_retval(end)) ? end : nullptr;
            } else if (passes(gsi_stmt(at))) {
                gsi_next(&at);
            } else {
                return nullptr;
            }
        }
        return nullptr;
    }

  private:
    function *body;
    gcall *call;
    tree result; /* where the call's result is by now */
    /* Without optimisation, the paths through a scope's end share it, and a switch parts them. */
    tree selector = NULL_TREE, selection = NULL_TREE;

    static bool is_result_slot(tree place)
    {
        return TREE_CODE(place) == MEM_REF && TREE_CODE(TREE_OPERAND(place, 0)) == RESULT_DECL;
    }

    bool is_local(tree place) const
    {
        return TREE_CODE(place) == SSA_NAME || is_result_slot(place) ||
               (auto_var_in_fn_p(place, body->decl) && !TREE_THIS_VOLATILE(place));
    }

    bool returns_result(tree value) const
    {
        return !value || value == result ||
               (result && is_result_slot(result) && TREE_OPERAND(result, 0) == value);
    }

    void pass_phis(edge in)
    {
        for (gphi_iterator at = gsi_start_phis(in->dest); !gsi_end_p(at); gsi_next(&at))
            if (result && PHI_ARG_DEF_FROM_EDGE(at.phi(), in) == result) {
                result = gimple_phi_result(at.phi());
                return;
            }
    }

    bool passes(gimple *statement)
    {
        if (serves_values(statement))
            return true;
        if (Site site; read_site(statement, &site)) {
            exits.push_back(site);
            return site.kind == FTRACE_SITE_EXIT;
        }
        if (is_marker(statement))
            return true;
        if (gimple_call_internal_p(statement, IFN_ASAN_MARK))
            return is_required(call);
        if (gswitch *choice = dyn_cast<gswitch *>(statement))
            return gimple_switch_index(choice) == selector && !gimple_in_ssa_p(body);
        if (!is_gimple_assign(statement) || !is_local(gimple_assign_lhs(statement)))
            return false;
        tree to = gimple_assign_lhs(statement), from = gimple_assign_rhs1(statement);
        bool is_copy = gimple_assign_single_p(statement);
        if (from == result &&
            (is_copy || (CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(statement)) &&
                         tree_nop_conversion_p(TREE_TYPE(to), TREE_TYPE(from))))) {
            result = to;
            return true;
        }
        if (!is_copy || TREE_CODE(from) != INTEGER_CST || to == result || !is_gimple_reg(to))
            return false;
        selector = to;
        selection = from;
        return true;
    }

    edge next_edge(basic_block block) const
    {
        gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
        if (last && gimple_code(last) == GIMPLE_SWITCH)
            return find_taken_edge(block, selection);
        return find_fallthru_edge(block->succs);
    }
};

/* Whether an exception from `statement` meets nothing of the program's on its way out. */
bool throws_straight_out(gimple *statement)
{
    for (int steps = 0; steps < walk_limit; steps++) {
        int pad = lookup_stmt_eh_lp(statement);
        if (pad <= 0)
            return pad == 0;
        basic_block block =
            label_to_block(cfun, get_eh_landing_pad_from_number(pad)->post_landing_pad);
        gimple_stmt_iterator at = gsi_start_bb(block);
        while (gsi_end_p(at) || is_marker(gsi_stmt(at)) || is_site(gsi_stmt(at))) {
            if (!gsi_end_p(at))
                gsi_next(&at);
            else if (single_succ_p(block) && steps++ < walk_limit)
                at = gsi_start_bb(block = single_succ(block));
            else
                return false;
        }
        statement = gsi_stmt(at);
        if (gimple_code(statement) != GIMPLE_RESX)
            return false;
    }
    return false;
}

/* Ends the call's block with a copy of `end`. The rest of the block is left unreachable. */
greturn *return_after(gcall *call, greturn *end)
{
    basic_block block = gimple_bb(call);
    if (call != gsi_stmt(gsi_last_bb(block)))
        split_block(block, call);
    remove_stmt_from_eh_lp(call);
    gimple_purge_dead_eh_edges(block);

    basic_block tail = split_edge(find_fallthru_edge(block->succs));
    remove_edge(single_succ_edge(tail));
    make_edge(tail, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
    gimple_stmt_iterator at = gsi_last_bb(tail);

    tree value = gimple_return_retval(end), result = gimple_call_lhs(call);
    if (value && value != result && !DECL_BY_REFERENCE(DECL_RESULT(cfun->decl))) {
        bool same_type = useless_type_conversion_p(TREE_TYPE(value), TREE_TYPE(result));
        gsi_insert_after(&at,
                         same_type ? gimple_build_assign(value, result)
                                   : gimple_build_assign(value, NOP_EXPR, result),
                         GSI_NEW_STMT);
    }
    greturn *copy = gimple_build_return(value);
    gimple_set_location(copy, gimple_location(call));
    gsi_insert_after(&at, copy, GSI_NEW_STMT);
    return copy;
}

/* Under LTO, keep_chains() runs only if the link has the plugin, and an option must not fail. */
bool must_isolate(gcall *call)
{
    return is_required(call) ||
           (flag_generate_lto && are_tail_calls_kept(cfun->decl) && throws_straight_out(call));
}

} // namespace

std::vector<TailCall> tail_calls_in(function *body)
{
    std::vector<TailCall> found;
    basic_block block;
    FOR_EACH_BB_FN(block, body) {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
            if (!call || gimple_call_internal_p(call) || gimple_call_noreturn_p(call))
                continue;
            ResultWalk walk(body, call);
            if (greturn *end = walk.find_return())
                found.push_back({call, end, walk.exits});
        }
    }
    return found;
}

std::map<gimple *, gcall *> isolate_tail_calls(function *body)
{
    std::vector<TailCall> found;
    for (const TailCall &tail : tail_calls_in(body))
        if (must_isolate(tail.call))
            found.push_back(tail);
    free_dominance_info(body, CDI_DOMINATORS);
    std::map<gimple *, gcall *> returns;
    for (const TailCall &tail : found)
        returns[return_after(tail.call, tail.end)] = tail.call;
    return returns;
}

} // namespace ftrace
