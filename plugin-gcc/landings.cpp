/* A cleanup changes a program: its function gets an exception table and needs a personality
 * routine, and asynchronous cancellation there ends in std::terminate. So the cleanups that
 * unwind.cpp adds last only until inlining is over. By then they have put the exits of inlined
 * frames on the way to the program's own landing pads, and the rest go.
 *
 * The frames that an exception passes without landing are closed by a site on the next pad. */
#include "functions.h"
#include "plugin.h"
#include "sites.h"

namespace ftrace
{
namespace
{

basic_block block_of(eh_landing_pad pad)
{
    return pad && pad->post_landing_pad ? label_to_block(cfun, pad->post_landing_pad) : nullptr;
}

bool is_idle(gimple *statement)
{
    Site site;
    if (read_site(statement, &site))
        return site.kind == FTRACE_SITE_EXIT || site.kind == FTRACE_SITE_LAND;
    return is_marker(statement) || gimple_code(statement) == GIMPLE_COND ||
           (is_gimple_assign(statement) && TREE_CODE(gimple_assign_lhs(statement)) == SSA_NAME &&
            !gimple_has_side_effects(statement) && !gimple_could_trap_p(statement));
}

/* GCC's numbers for where an exception goes: a landing pad's is positive, 0 is out of the function,
 * and a negative one ends the program. */
class Destinations
{
  public:
    /* Where an exception at this pad would go if there were no sites. */
    int past_sites(int pad)
    {
        int end = pad > 0 ? from(block_of(get_eh_landing_pad_from_number(pad))) : pad;
        return end > 0 ? pad : end;
    }

  private:
    static const int stays = 1;
    std::map<basic_block, int> known;

    int from(basic_block block)
    {
        auto [entry, is_new] = known.try_emplace(block, int{stays});
        if (is_new && block)
            entry->second = search(block);
        return entry->second;
    }

    int search(basic_block block)
    {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            if (gimple_code(gsi_stmt(at)) == GIMPLE_RESX)
                return past_sites(lookup_stmt_eh_lp(gsi_stmt(at)));
            if (!is_idle(gsi_stmt(at)))
                return stays;
        }
        std::set<int> ends;
        edge out;
        edge_iterator edges;
        FOR_EACH_EDGE(out, edges, block->succs) {
            ends.insert(from(out->dest));
        }
        return ends.size() == 1 ? *ends.begin() : stays;
    }
};

} // namespace

unsigned remove_cleanups(function *body)
{
    Destinations destinations;
    std::vector<std::pair<gimple *, int>> throwers;
    basic_block block;
    FOR_EACH_BB_FN(block, body) {
        gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
        /* What follows a pad of the program's stays, so a frame that has landed still exits. */
        int pad = last && gimple_code(last) != GIMPLE_RESX ? lookup_stmt_eh_lp(last) : 0;
        if (destinations.past_sites(pad) != pad)
            throwers.emplace_back(last, destinations.past_sites(pad));
    }
    if (throwers.empty())
        return 0;
    free_dominance_info(body, CDI_DOMINATORS);
    for (auto [thrower, destination] : throwers) {
        remove_stmt_from_eh_lp(thrower);
        if (destination)
            add_stmt_to_eh_lp(thrower, destination);
        gimple_purge_dead_eh_edges(gimple_bb(thrower));
    }
    cleanup_tree_cfg();
    maybe_remove_unreachable_handlers();
    return 0;
}

/* Untraced functions need these too, since their destructors may be traced. */
unsigned mark_unwinding(function *body)
{
    remove_cleanups(body);
    Site site;
    if (!find_any_site(body, &site))
        return 0;
    site.kind = FTRACE_SITE_UNWIND;
    std::set<int> reached;
    basic_block block;
    FOR_EACH_BB_FN(block, body) {
        gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
        if (last && gimple_code(last) != GIMPLE_RESX)
            reached.insert(lookup_stmt_eh_lp(last));
    }
    for (int pad : reached) {
        if (pad <= 0)
            continue;
        gimple_stmt_iterator at = gsi_after_labels(block_of(get_eh_landing_pad_from_number(pad)));
        gsi_insert_before(&at, build_site(site), GSI_SAME_STMT);
    }
    return 0;
}

} // namespace ftrace
