/* GCC weighs a site like any other instruction, and the few that a small function gathers from its
 * own inlined callees would keep it from being inlined in turn. This takes them off the scales. */
#include "plugin.h"
#include "sites.h"

namespace ftrace
{
namespace
{

/* Takes as much of `debt` out of `amount` as there is. */
template <class Number> void settle(Number &amount, Number &debt)
{
    Number paid = amount < debt ? amount : debt;
    amount -= paid;
    debt -= paid;
}

} // namespace

unsigned discount_sites(function *body)
{
    cgraph_node *node = cgraph_node::get(body->decl);
    ipa_fn_summary *summary = node && ipa_fn_summaries ? ipa_fn_summaries->get(node) : nullptr;
    if (!summary || !opt_for_fn(body->decl, optimize))
        return 0;

    int size = 0;
    sreal time = 0;
    for (gimple *site : sites_in(body)) {
        size += ipa_fn_summary::size_scale;
        time += gimple_bb(site)->count.to_sreal_scale(ENTRY_BLOCK_PTR_FOR_FN(body)->count);
    }
    if (!size)
        return 0;
    /* The first entry is for what always runs, and the rest for what depends on the arguments. */
    const unsigned cost_of_not_inlining = 1;
    for (unsigned i = 0; i < summary->size_time_table.length(); i++) {
        if (i != cost_of_not_inlining) {
            settle(summary->size_time_table[i].size, size);
            settle(summary->size_time_table[i].time, time);
        }
    }
    ipa_update_overall_fn_summary(node);
    ipa_size_summary *sizes = ipa_size_summaries->get(node);
    sizes->self_size = sizes->size;
    return 0;
}

void discount_all_sites()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
    {
        discount_sites(DECL_STRUCT_FUNCTION(node->decl));
    }
}

} // namespace ftrace
