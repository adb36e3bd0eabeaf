/* A site keeps its loop from being vectorised even when it is off, so such a loop becomes
 *
 *     if (__ftrace_state.on) the loop; else the loop without its sites;
 *
 * Recording that starts meanwhile misses the rest of the copy. So only a loop that cannot be
 * waiting for anything is copied: an innermost one with a known trip count, which makes no call and
 * touches nothing volatile. */
#include "plugin.h"
#include "sites.h"

namespace ftrace
{
namespace
{

const unsigned copied_statement_limit = 120;

std::vector<basic_block> blocks_of(class loop *loop)
{
    basic_block *array = get_loop_body(loop);
    std::vector<basic_block> blocks(array, array + loop->num_nodes);
    free(array);
    return blocks;
}

bool only_computes(gimple *statement)
{
    if (is_gimple_call(statement)) /* such as sqrt() */
        return (gimple_call_internal_p(statement) ||
                gimple_call_builtin_p(statement, BUILT_IN_NORMAL)) &&
               !gimple_has_side_effects(statement);
    return gimple_code(statement) != GIMPLE_ASM && !gimple_has_volatile_ops(statement);
}

bool is_worth_copying(class loop *loop)
{
    unsigned sites = 0, others = 0;
    for (basic_block block : blocks_of(loop)) {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            if (is_site(gsi_stmt(at)))
                sites++;
            else if (is_marker(gsi_stmt(at)))
                continue;
            else if (!only_computes(gsi_stmt(at)) || ++others > copied_statement_limit)
                return false;
        }
    }
    return sites && optimize_loop_for_speed_p(loop) && can_duplicate_loop_p(loop);
}

bool has_trip_count(class loop *loop)
{
    for (edge exit : get_loop_exit_edges(loop)) {
        tree_niter_desc count;
        if (number_of_iterations_exit_assumptions(loop, exit, &count, nullptr))
            return true;
    }
    return false;
}

/* The original loses its sites, since it carries what pragmas said about the loop. */
void copy_loop(class loop *loop)
{
    tree on = make_ssa_name(unsigned_char_type_node);
    tree is_off = build2(EQ_EXPR, boolean_type_node, on, build_zero_cst(TREE_TYPE(on)));
    profile_probability off = profile_probability::likely();
    basic_block test;
    initialize_original_copy_tables();
    bool copied = loop_version(loop, is_off, &test, off, off.invert(), off, off.invert(), true);
    free_original_copy_tables();
    if (!copied) {
        release_ssa_name(on);
        return;
    }
    gimple_stmt_iterator at = gsi_last_bb(test);
    gsi_insert_before(&at, gimple_build_assign(on, recording_flag()), GSI_SAME_STMT);
    for (basic_block block : blocks_of(loop))
        for (gimple *site : sites_in(block))
            remove_site(site);
    mark_virtual_operands_for_renaming(cfun);
}

} // namespace

unsigned copy_loops(function *body)
{
    if (optimize < 2 || !scev_initialized_p())
        return 0;
    std::vector<class loop *> chosen;
    for (class loop *loop : innermost_loops(body))
        if (is_worth_copying(loop) && has_trip_count(loop))
            chosen.push_back(loop);
    if (chosen.empty())
        return 0;
    for (class loop *loop : chosen)
        copy_loop(loop);
    free_numbers_of_iterations_estimates(body);
    scev_reset();
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    return TODO_cleanup_cfg;
}

} // namespace ftrace
