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

std::string text_of(const Site &site)
{
    char *code = ftrace_site_text(target, &site);
    std::string text = std::string(site.unless_inlined ? unless_inlined_mark : "") + code;
    free(code);
    return text;
}

tree asm_string(const char *text)
{
    return build_string(strlen(text) + 1, text);
}

vec<tree, va_gc> *asm_operand(const char *constraint, tree value)
{
    vec<tree, va_gc> *operands = nullptr;
    if (value) {
        tree purpose = build_tree_list(NULL_TREE, asm_string(constraint));
        vec_safe_push(operands, build_tree_list(purpose, value));
    }
    return operands;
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
    vec<tree, va_gc> *clobbers = nullptr;
    for (const char *const *name = target->gcc_clobbers; *name; name++)
        vec_safe_push(clobbers, build_tree_list(NULL_TREE, asm_string(*name)));
    gasm *statement = gimple_build_asm_vec(text_of(site).c_str(), asm_operand("0", hidden),
                                           asm_operand("=r", hidden), clobbers, nullptr);
    gimple_asm_set_volatile(statement, true);
    gimple_asm_set_inline(statement, true); /* one instruction to the inliner, however many lines */
    return statement;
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
    gsi_remove(&at, true);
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
        rewrite_site(statement, site);
    }
    return 0;
}

} // namespace ftrace
