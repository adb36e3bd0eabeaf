/* An entry becomes a leaf site, and its exits go, when every path from it reaches one of them
 * within a few cheap statements. None of those may fault, or the stack at death would lack the
 * function. */
#include "plugin.h"
#include "sites.h"

namespace ftrace
{
namespace
{

const int fused_statement_limit = 16;

class LeafSearch
{
  public:
    explicit LeafSearch(const Site &entry) : entry(entry) {}

    /* The exits to remove, or none if the entry has to stay. */
    std::vector<gimple *> exits_after(gimple *statement)
    {
        gimple_stmt_iterator at = gsi_for_stmt(statement);
        gsi_next(&at);
        if (!reaches_exits(gimple_bb(statement), at) || has_other_way_in(gimple_bb(statement)))
            exits.clear();
        return exits;
    }

  private:
    enum class State { searching, passed_through, ends_in_exit };

    const Site &entry;
    int budget = fused_statement_limit;
    std::map<basic_block, State> blocks;
    std::vector<gimple *> exits;

    static bool is_cheap(gimple *statement)
    {
        if (gimple_code(statement) == GIMPLE_COND)
            return true;
        if (!is_gimple_assign(statement) || gimple_has_volatile_ops(statement) ||
            TYPE_MODE(TREE_TYPE(gimple_assign_lhs(statement))) == BLKmode)
            return false;
        /* Floating point traps only in a program that asks for it. */
        return !gimple_could_trap_p_1(statement, true, true) ||
               (!gimple_vuse(statement) && FLOAT_TYPE_P(TREE_TYPE(gimple_assign_rhs1(statement))));
    }

    bool reaches_exits(basic_block block, gimple_stmt_iterator at)
    {
        blocks[block] = State::searching;
        for (; !gsi_end_p(at); gsi_next(&at)) {
            Site site;
            if (read_site(gsi_stmt(at), &site)) {
                exits.push_back(gsi_stmt(at));
                blocks[block] = State::ends_in_exit;
                return site.kind == FTRACE_SITE_EXIT &&
                       strcmp(site.descriptor, entry.descriptor) == 0;
            }
            if (!is_marker(gsi_stmt(at)) && (!is_cheap(gsi_stmt(at)) || --budget < 0))
                return false;
        }
        edge out;
        edge_iterator edges;
        FOR_EACH_EDGE(out, edges, block->succs) {
            auto seen = blocks.find(out->dest);
            if (seen == blocks.end() ? !reaches_exits(out->dest, gsi_start_bb(out->dest))
                                     : seen->second == State::searching)
                return false;
        }
        blocks[block] = State::passed_through;
        return EDGE_COUNT(block->succs) > 0;
    }

    /* An exit that another copy of the entry also leads to is still needed. */
    bool has_other_way_in(basic_block first) const
    {
        for (auto [block, state] : blocks) {
            edge in;
            edge_iterator edges;
            FOR_EACH_EDGE(in, edges, block->preds) {
                auto from = blocks.find(in->src);
                if (block != first &&
                    (from == blocks.end() || from->second != State::passed_through))
                    return true;
            }
        }
        return false;
    }
};

} // namespace

unsigned fuse_sites(function *body)
{
    if (!optimize)
        return 0;
    for (gimple *statement : sites_in(body)) {
        Site site;
        if (!read_site(statement, &site) || site.kind != FTRACE_SITE_ENTER)
            continue;
        std::vector<gimple *> exits = LeafSearch(site).exits_after(statement);
        if (exits.empty())
            continue;
        for (gimple *exit : exits)
            remove_site(exit);
        site.kind = FTRACE_SITE_LEAF;
        rewrite_site(statement, site);
    }
    return 0;
}

} // namespace ftrace
