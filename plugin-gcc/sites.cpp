#include "sites.h"

#include "functions.h"
#include "plugin.h"

namespace ftrace
{
namespace
{

/* In the text, since under LTO each unit's options are gone by the time it is inlined. */
const char unless_inlined_mark[] = "/* unless inlined */";

Site newest_site;
const function *newest_with_unwind_site;

std::string marked(const Site &site, char *code)
{
    std::string text = std::string(site.unless_inlined ? unless_inlined_mark : "") + code;
    free(code);
    return text;
}

std::string text_of(const Site &site)
{
    return marked(site, ftrace_site_text(target, &site));
}

tree asm_string(const char *text)
{
    return build_string(strlen(text) + 1, text);
}

using Operands = vec<tree, va_gc> *;

Operands asm_operand(const char *constraint, tree value, Operands operands = nullptr)
{
    if (value) {
        tree purpose = build_tree_list(NULL_TREE, asm_string(constraint));
        vec_safe_push(operands, build_tree_list(purpose, value));
    }
    return operands;
}

gasm *build_asm(const std::string &text, Operands inputs, Operands outputs,
                std::vector<const char *> changed)
{
    for (const char *const *name = target->gcc_clobbers; *name; name++)
        changed.push_back(*name);
    Operands clobbers = nullptr;
    for (const char *name : changed)
        vec_safe_push(clobbers, build_tree_list(NULL_TREE, asm_string(name)));
    gasm *statement = gimple_build_asm_vec(text.c_str(), inputs, outputs, clobbers, nullptr);
    gimple_asm_set_volatile(statement, true);
    gimple_asm_set_inline(statement, true); /* one instruction to the inliner, however many lines */
    return statement;
}

bool serves_values_within(gimple *statement, int depth)
{
    if (Site site; read_site(statement, &site))
        return site.kind == FTRACE_SITE_VALUE;
    tree word = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    if (!depth || !word || TREE_CODE(word) != SSA_NAME || !gimple_in_ssa_p(cfun) ||
        has_zero_uses(word) || gimple_has_side_effects(statement))
        return false;
    imm_use_iterator uses;
    use_operand_p use;
    bool serves = true;
    FOR_EACH_IMM_USE_FAST(use, uses, word)
    {
        serves &= is_gimple_debug(USE_STMT(use)) || serves_values_within(USE_STMT(use), depth - 1);
    }
    return serves;
}

} // namespace

Site site_of(function *body, ftrace_site_kind kind)
{
    Site site = {};
    snprintf(site.descriptor, sizeof site.descriptor, "%s", descriptor_of(body->decl));
    site.kind = kind;
    site.branch = options.branch_sites;
    site.unless_inlined = options.skip_inlined;
    newest_site = site;
    return site;
}

gasm *build_site(function *body, ftrace_site_kind kind, tree hidden)
{
    return build_site(site_of(body, kind), hidden);
}

gasm *build_site(const Site &site, tree hidden)
{
    if (site.kind == FTRACE_SITE_UNWIND)
        newest_with_unwind_site = cfun;
    return build_asm(text_of(site), asm_operand("0", hidden), asm_operand("=r", hidden), {});
}

gasm *build_value_site(function *body, const ftrace_source_value &value,
                       const std::vector<tree> &words)
{
    static const char *const operands[] = {"%x0", "%x1"};
    Site site = site_of(body, FTRACE_SITE_VALUE);
    Operands inputs = nullptr;
    for (size_t i = 0; i < words.size(); i++)
        inputs = asm_operand(target->values->gcc_constraints[i], words[i], inputs);
    std::vector<const char *> changed;
    for (const char *const *name = target->values->gcc_clobbers; *name; name++)
        changed.push_back(*name);
    if (ftrace_value_reads_memory(&value))
        changed.push_back("memory");
    char *code = ftrace_value_site_text(target, &site, value.state, operands, words.size());
    return build_asm(marked(site, code), inputs, nullptr, changed);
}

bool serves_values(gimple *statement)
{
    const int longest_conversion = 3;
    return serves_values_within(statement, longest_conversion);
}

bool read_site(const gimple *statement, Site *site)
{
    const gasm *assembly = dyn_cast<const gasm *>(statement);
    if (!assembly)
        return false;
    const char *text = gimple_asm_string(assembly);
    size_t mark_length = strlen(unless_inlined_mark);
    site->unless_inlined = strncmp(text, unless_inlined_mark, mark_length) == 0;
    return ftrace_site_parse(text + (site->unless_inlined ? mark_length : 0), site);
}

bool is_site(const gimple *statement)
{
    Site site;
    return read_site(statement, &site);
}

void rewrite_site(gimple *statement, const Site &site)
{
    as_a<gasm *>(statement)->string = ggc_strdup(text_of(site).c_str());
}

void remove_site(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    unlink_stmt_vdef(statement);
    gsi_remove(&at, true);
    if (gimple_vdef(statement))
        release_defs(statement);
}

std::vector<gimple *> sites_in(basic_block block)
{
    std::vector<gimple *> sites;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_site(gsi_stmt(at)))
            sites.push_back(gsi_stmt(at));
    return sites;
}

std::vector<gimple *> sites_in(function *body)
{
    std::vector<gimple *> sites;
    basic_block block;
    FOR_EACH_BB_FN(block, body) {
        for (gimple *site : sites_in(block))
            sites.push_back(site);
    }
    return sites;
}

bool find_any_site(function *body, Site *site)
{
    std::vector<gimple *> own = sites_in(body);
    if (!own.empty())
        read_site(own.front(), &newest_site);
    *site = newest_site;
    site->unless_inlined = false;
    return *site->descriptor;
}

bool has_unwind_site(const function *body)
{
    return body == newest_with_unwind_site;
}

bool is_marker(const gimple *statement)
{
    enum gimple_code code = gimple_code(statement);
    return code == GIMPLE_LABEL || code == GIMPLE_DEBUG || code == GIMPLE_PREDICT ||
           code == GIMPLE_NOP || gimple_clobber_p(statement);
}

tree recording_flag()
{
    static_assert(offsetof(ftrace_module_state, on) == 0, "the flag is read through the symbol");
    tree name = get_identifier(FTRACE_STATE_SYMBOL);
    if (varpool_node *known = varpool_node::get_for_asmname(name))
        return known->decl;
    tree type = build_qualified_type(unsigned_char_type_node, TYPE_QUAL_VOLATILE);
    tree flag = build_decl(BUILTINS_LOCATION, VAR_DECL, name, type);
    SET_DECL_ASSEMBLER_NAME(flag, name);
    TREE_PUBLIC(flag) = DECL_EXTERNAL(flag) = DECL_ARTIFICIAL(flag) = DECL_IGNORED_P(flag) = true;
    TREE_THIS_VOLATILE(flag) = TREE_SIDE_EFFECTS(flag) = true;
    DECL_VISIBILITY(flag) = VISIBILITY_HIDDEN;
    DECL_VISIBILITY_SPECIFIED(flag) = true;
    varpool_node::get_create(flag);
    return flag;
}

unsigned assign_site_table(function *body)
{
    static unsigned tables;
    bool own_section = flag_function_sections || DECL_SECTION_NAME(body->decl);
    if (!own_section || DECL_COMDAT_GROUP(body->decl)) /* a group has a table of its own */
        return 0;
    tables++;
    for (gimple *statement : sites_in(body)) {
        Site site;
        read_site(statement, &site);
        site.table = tables;
        if (site.kind != FTRACE_SITE_VALUE)
            rewrite_site(statement, site);
    }
    return 0;
}

} // namespace ftrace
