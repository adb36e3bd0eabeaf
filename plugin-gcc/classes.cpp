#include "classes.h"

/* Only the C++ front end has these. Its header cannot follow those in gcc.h. */
int copy_fn_p(const_tree function) __attribute__((weak));
bool move_fn_p(const_tree function) __attribute__((weak));
bool trivial_fn_p(tree function) __attribute__((weak));
tree get_constraints(const_tree declaration) __attribute__((weak));

namespace ftrace
{
namespace
{

/* By the closure's type. Trees are not kept, since the collector does not see them here. */
std::map<unsigned, std::string> holders;

struct {
    unsigned closure, scope;
    location_t place;
} latest_lambda;

bool copies_or_moves(tree function)
{
    return copy_fn_p && TREE_CODE(function) == FUNCTION_DECL && DECL_CXX_CONSTRUCTOR_P(function) &&
           !DECL_ARTIFICIAL(function) && (copy_fn_p(function) || move_fn_p(function));
}

bool is_deleted(tree function)
{
    const int dw_at_deleted = 0x8a;
    return lang_hooks.decls.decl_dwarf_attribute(function, dw_at_deleted) > 0;
}

/* One with a requires clause may not be the class's at all. */
bool is_inline_copier(tree member)
{
    return copies_or_moves(member) && id_equal(DECL_NAME(member), "__ct ") &&
           DECL_DECLARED_INLINE_P(member) && !is_deleted(member) && !get_constraints(member);
}

unsigned scope_id(tree scope)
{
    return !scope ? 0 : TYPE_P(scope) ? DECL_UID(TYPE_NAME(scope)) : DECL_UID(scope);
}

bool is_std_function(tree type)
{
    tree name = TYPE_IDENTIFIER(type);
    return name && id_equal(name, "function");
}

void on_function_end(void *declaration, void *)
{
    tree function = static_cast<tree>(declaration);
    if (!function || TREE_CODE(function) != FUNCTION_DECL || !DECL_LAMBDA_FUNCTION_P(function))
        return;
    tree closure = DECL_CONTEXT(function);
    latest_lambda = {TYPE_UID(closure), scope_id(TYPE_CONTEXT(closure)),
                     DECL_SOURCE_LOCATION(function)};
}

void on_declaration_end(void *declaration, void *)
{
    tree variable = static_cast<tree>(declaration);
    if (!VAR_P(variable) || !DECL_NAME(variable) || DECL_ARTIFICIAL(variable) ||
        TREE_CODE(TREE_TYPE(variable)) != RECORD_TYPE)
        return;
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(variable));
    unsigned scope = scope_id(DECL_CONTEXT(variable));
    const char *name = IDENTIFIER_POINTER(DECL_NAME(variable));
    if (is_std_function(type) && latest_lambda.place && latest_lambda.scope == scope &&
        linemap_location_before_p(line_table, DECL_SOURCE_LOCATION(variable), latest_lambda.place))
        holders.try_emplace(latest_lambda.closure, name);
    else if (scope_id(TYPE_CONTEXT(type)) == scope)
        holders.try_emplace(TYPE_UID(type), name);
    latest_lambda.place = UNKNOWN_LOCATION;
}

} // namespace

bool is_counted_default(tree function)
{
    return copies_or_moves(function) && !trivial_fn_p(function);
}

std::vector<tree> inline_copiers()
{
    std::vector<tree> copiers;
    std::set<unsigned> seen;
    cgraph_node *node;
    FOR_EACH_FUNCTION(node) {
        tree type = DECL_CONTEXT(node->decl);
        if (copy_fn_p && type && TREE_CODE(type) == RECORD_TYPE &&
            seen.insert(TYPE_UID(type)).second)
            for (tree member = TYPE_FIELDS(type); member; member = DECL_CHAIN(member))
                if (is_inline_copier(member))
                    copiers.push_back(member);
    }
    return copiers;
}

void watch_variables(const char *plugin)
{
    if (!copy_fn_p)
        return;
    register_callback(plugin, PLUGIN_FINISH_PARSE_FUNCTION, on_function_end, nullptr);
    register_callback(plugin, PLUGIN_FINISH_DECL, on_declaration_end, nullptr);
}

const char *variable_holding(tree function)
{
    auto holder = DECL_LAMBDA_FUNCTION_P(function) ? holders.find(TYPE_UID(DECL_CONTEXT(function)))
                                                   : holders.end();
    return holder == holders.end() ? nullptr : holder->second.c_str();
}

} // namespace ftrace
