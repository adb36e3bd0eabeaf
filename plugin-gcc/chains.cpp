/* Keeps tail calls in constant stack. plugin-common/chains.h says how. */
#include "chains.h"

#include "functions.h"
#include "plugin.h"
#include "sites.h"
#include "tail_calls.h"

namespace ftrace
{
namespace
{

/* Functions and signatures, joined by the tail calls that may lead from one to the other. */
class TailGraph
{
  public:
    void add(cgraph_node *node)
    {
        tree caller = node->decl;
        if (node->address_taken || TREE_PUBLIC(caller))
            edges.emplace_back(vertex(signature_of(TREE_TYPE(caller))), vertex(caller));
        for (const TailCall &tail : tail_calls_in(DECL_STRUCT_FUNCTION(caller))) {
            tree callee = gimple_call_fndecl(tail.call);
            cgraph_node *known = callee ? cgraph_node::get(callee) : nullptr;
            if (known)
                edges.emplace_back(vertex(caller), vertex(known->ultimate_alias_target()->decl));
            else if (!callee)
                edges.emplace_back(vertex(caller),
                                   vertex(signature_of(gimple_call_fntype(tail.call))));
        }
    }

    std::set<tree> functions_in_cycles() const
    {
        std::set<tree> found;
        if (edges.empty())
            return found;
        graph *whole = new_graph(functions.size());
        for (auto [from, to] : edges)
            add_edge(whole, from, to);
        graphds_scc(whole, nullptr);
        for (auto [from, to] : edges)
            if (functions[from] && whole->vertices[from].component == whole->vertices[to].component)
                found.insert(functions[from]);
        free_graph(whole);
        return found;
    }

  private:
    using Signature = std::vector<machine_mode>;
    std::map<std::pair<tree, Signature>, int> vertices;
    std::vector<tree> functions; /* by vertex; null for a signature */
    std::vector<std::pair<int, int>> edges;

    static Signature signature_of(tree type)
    {
        Signature modes = {TYPE_MODE(TREE_TYPE(type))};
        for (tree each = TYPE_ARG_TYPES(type); each; each = TREE_CHAIN(each))
            modes.push_back(TYPE_MODE(TREE_VALUE(each)));
        return modes;
    }

    int vertex(const Signature &signature) { return vertex(NULL_TREE, signature); }
    int vertex(tree function, const Signature &signature = {})
    {
        auto [entry, is_new] = vertices.try_emplace({function, signature}, functions.size());
        if (is_new)
            functions.push_back(function);
        return entry->second;
    }
};

tree append_value(basic_block block, tree type, tree value)
{
    tree name = make_ssa_name(type);
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_after(&at, gimple_build_assign(name, value), GSI_NEW_STMT);
    return name;
}

/* The instruction that the function will return to. */
tree append_word_at_return(basic_block block)
{
    gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_RETURN_ADDRESS), 1,
                                    build_zero_cst(unsigned_type_node));
    gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_after(&at, call, GSI_NEW_STMT);
    tree bytes = build_int_cst(build_pointer_type(char_type_node), 0);
    tree type = build_aligned_type(uint32_type_node, BITS_PER_UNIT);
    return append_value(block, uint32_type_node,
                        build2(MEM_REF, type, gimple_call_lhs(call), bytes));
}

/* Ends `block`, which falls through, with a jump to `taken` if `value` is `expected`. */
void branch_if(basic_block block, tree value, uint32_t expected, basic_block taken)
{
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_after(&at,
                     gimple_build_cond(EQ_EXPR, value, build_int_cst(TREE_TYPE(value), expected),
                                       NULL_TREE, NULL_TREE),
                     GSI_NEW_STMT);
    edge other = single_succ_edge(block), jump = make_edge(block, taken, EDGE_TRUE_VALUE);
    other->flags = EDGE_FALSE_VALUE;
    jump->probability = profile_probability::very_likely();
    other->probability = jump->probability.invert();
    other->dest->count = other->count();
}

/* A new block that leaves the function by a copy of the call. */
basic_block build_jump(const TailCall &tail)
{
    basic_block block = create_empty_bb(gimple_bb(tail.call));
    add_bb_to_loop(block, current_loops->tree_root);
    block->count = gimple_bb(tail.call)->count;
    make_single_succ_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
    gimple_stmt_iterator at = gsi_last_bb(block);
    for (Site site : tail.exits) {
        site.kind = FTRACE_SITE_TAIL;
        gsi_insert_after(&at, build_site(site), GSI_NEW_STMT);
    }
    gcall *copy = as_a<gcall *>(gimple_copy(tail.call));
    gimple_set_vdef(copy, NULL_TREE);
    gimple_set_vuse(copy, NULL_TREE);
    tree result = gimple_call_lhs(copy), value = gimple_return_retval(tail.end);
    if (result && TREE_CODE(result) == SSA_NAME)
        gimple_call_set_lhs(copy, result = make_ssa_name(TREE_TYPE(result)));
    gsi_insert_after(&at, copy, GSI_NEW_STMT);
    if (value && !DECL_BY_REFERENCE(DECL_RESULT(cfun->decl))) {
        bool same_type = useless_type_conversion_p(TREE_TYPE(value), TREE_TYPE(result));
        value = same_type ? result
                          : append_value(block, TREE_TYPE(value),
                                         build1(NOP_EXPR, TREE_TYPE(value), result));
    }
    at = gsi_last_bb(block);
    gsi_insert_after(&at, gimple_build_return(value), GSI_NEW_STMT);
    return block;
}

void keep(const TailCall &tail)
{
    gimple_stmt_iterator at = gsi_for_stmt(tail.call);
    gsi_prev(&at);
    basic_block before = gimple_bb(tail.call);
    edge onward =
        gsi_end_p(at) ? split_block_after_labels(before) : split_block(before, gsi_stmt(at));
    basic_block if_recording = split_edge(onward), jump = build_jump(tail);
    basic_block test = split_edge(single_pred_edge(if_recording));
    branch_if(test, append_value(test, unsigned_char_type_node, recording_flag()), 0, jump);
    branch_if(if_recording, append_word_at_return(if_recording), target->chain_mark, jump);

    Site unwind = tail.exits.back();
    unwind.kind = FTRACE_SITE_UNWIND;
    char *text = ftrace_chain_mark_text(target);
    gasm *mark = gimple_build_asm_vec(text, nullptr, nullptr, nullptr, nullptr);
    free(text);
    gimple_asm_set_volatile(mark, true);
    at = gsi_for_stmt(tail.call);
    gsi_insert_after(&at, mark, GSI_NEW_STMT);
    gsi_insert_after(&at, build_site(unwind), GSI_NEW_STMT);
}

bool is_chain_mark(rtx_insn *instruction)
{
    rtx assembly =
        NONJUMP_INSN_P(instruction) ? extract_asm_operands(PATTERN(instruction)) : NULL_RTX;
    return assembly && ftrace_is_chain_mark(ASM_OPERANDS_TEMPLATE(assembly));
}

} // namespace

void find_chains()
{
    if (options.tail_calls != FTRACE_TAIL_CALLS_AUTO)
        return;
    TailGraph graph;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
    {
        if (opt_for_fn(node->decl, flag_optimize_sibling_calls))
            graph.add(node);
    }
    for (tree function : graph.functions_in_cycles())
        note_tail_calls_are_kept(function);
}

unsigned keep_chains(function *body)
{
    if (!flag_optimize_sibling_calls || !are_tail_calls_kept(body->decl) || body->calls_setjmp ||
        !builtin_decl_explicit_p(BUILT_IN_RETURN_ADDRESS))
        return 0;
    remove_cleanups(body);
    free_dominance_info(body, CDI_DOMINATORS);
    for (const TailCall &tail : tail_calls_in(body))
        if (!tail.exits.empty() && !stmt_ends_bb_p(tail.call) && !lookup_stmt_eh_lp(tail.call))
            keep(tail);
    mark_virtual_operands_for_renaming(body);
    loops_state_set(LOOPS_NEED_FIXUP);
    return TODO_cleanup_cfg | TODO_update_ssa_only_virtuals;
}

void move_marks_to_their_calls()
{
    rtx_insn *call = nullptr;
    for (rtx_insn *each = get_insns(), *next; each; each = next) {
        next = NEXT_INSN(each);
        if (CALL_P(each) || LABEL_P(each) || JUMP_P(each))
            call = CALL_P(each) ? each : nullptr;
        else if (call && is_chain_mark(each) && PREV_INSN(each) != call)
            reorder_insns(each, each, call);
    }
}

} // namespace ftrace
