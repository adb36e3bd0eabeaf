#include "functions.h"

#include "classes.h"
#include "plugin.h"

namespace ftrace
{
namespace
{

/* No source can spell a name with a space. Attributes follow clones, and go through LTO. */
const char descriptor_attribute[] = "ftrace descriptor";

const char kept_attribute[] = "ftrace tail calls";

/* Descriptors of the functions whose tail calls an option keeps. */
std::set<std::string> kept_by_option;
/* And of those that get value sites. */
std::set<std::string> with_values;

const char *plain_name(tree declaration)
{
    return DECL_NAME(declaration) ? IDENTIFIER_POINTER(DECL_NAME(declaration)) : "";
}

bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_compiler_made(tree declaration)
{
    const char *name = plain_name(declaration);
    if (lang_GNU_Fortran()) /* C's main(), copiers, finalisers, and what ENTRY statements share */
        return !ISALPHA(*name) || strchr(name, '.') || DECL_ARTIFICIAL(declaration) ||
               (strcmp(name, "main") == 0 && id_equal(DECL_ASSEMBLER_NAME(declaration), "main"));
    if (DECL_ARTIFICIAL(declaration))
        return !DECL_LAMBDA_FUNCTION_P(declaration);
    const cgraph_node *node = cgraph_node::get(declaration);
    return (node && node->thunk) || has_prefix(name, "__dt_del ") ||
           (is_defaulted(declaration) && !is_counted_default(declaration));
}

bool wants_sites(tree declaration)
{
    return !opts_out(declaration) && DECL_SOURCE_LOCATION(declaration) > BUILTINS_LOCATION &&
           (options.system_headers || !in_system_header(declaration)) &&
           !is_compiler_made(declaration);
}

const char *mangled_or_plain_name(tree declaration)
{
    if (lang_GNU_CXX()) {
        const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(declaration));
        name += *name == '*';
        if (has_prefix(name, "_Z"))
            return name;
    }
    return plain_name(declaration);
}

void emit_descriptor(const ftrace_source_function &function, bool shared)
{
    static std::set<std::string> emitted;
    if (emitted.empty())
        emit(ftrace_module_text(target));
    if (emitted.insert(function.symbol).second)
        emit(ftrace_descriptor_text(target, &function, shared));
}

/* The descriptor's symbol, or "" for a function that is not traced. */
const std::string &describe(tree declaration)
{
    static std::map<unsigned, std::string> symbols;
    auto [entry, is_new] = symbols.try_emplace(DECL_UID(declaration));
    if (!is_new || !wants_sites(declaration))
        return entry->second;

    expanded_location place = expand_location(DECL_SOURCE_LOCATION(declaration));
    const char *file = place.file ? place.file : main_input_filename;
    ftrace_source_function function;
    ftrace_function_init(&function, mangled_or_plain_name(declaration), file, place.line);
    ftrace_function_hold(&function, variable_holding(declaration));
    if (ftrace_filter_selects(&options.filter, &function)) {
        emit_descriptor(function,
                        DECL_COMDAT(declaration) || strcmp(file, main_input_filename) != 0);
        entry->second = function.symbol;
        if (ftrace_options_keep_tail_calls(&options, &function))
            kept_by_option.insert(function.symbol);
        if (ftrace_options_want_values(&options, &function))
            with_values.insert(function.symbol);
    }
    ftrace_function_free(&function);
    return entry->second;
}

tree find_call_to_unified(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *)
{
    tree callee = is_gimple_call(gsi_stmt(*at)) ? gimple_call_fndecl(gsi_stmt(*at)) : NULL_TREE;
    *handled = callee && (strcmp(plain_name(callee), "__ct ") == 0 ||
                          strcmp(plain_name(callee), "__dt ") == 0);
    return *handled ? callee : NULL_TREE;
}

/* At -Os, the variants of a constructor or destructor call one body in place of copying it. */
bool forwards_to_unified_variant(tree declaration)
{
    const char *name = plain_name(declaration);
    if (!has_prefix(name, "__ct_") && !has_prefix(name, "__dt_"))
        return false;
    walk_stmt_info walk = {};
    return walk_gimple_seq(gimple_body(declaration), find_call_to_unified, nullptr, &walk) !=
           nullptr;
}

/* Preprocessed source, as from -save-temps or ccache, marks each token of a system header's macro
 * as system code, even the name of a function that the macro defines in the user's file. Such a
 * stretch ends without the file ending. */
bool returns_to_user_code(const line_map_ordinary *map)
{
    const char *file = LINEMAP_FILE(map);
    for (; map <= LINEMAPS_LAST_ORDINARY_MAP(line_table); map++) {
        if (!LINEMAP_FILE(map) || strcmp(LINEMAP_FILE(map), file) != 0)
            return false;
        if (!LINEMAP_SYSP(map))
            return true;
    }
    return false;
}

} // namespace

void emit(char *text)
{
    [[maybe_unused]] asm_node *node =
        symtab->finalize_toplevel_asm(build_string(strlen(text) + 1, text));
    /* Ahead of all else, while GCC's section is .text: COFF text can go back to no other. ELF has
     * no such need, and -fchecking rejects the order. */
    if (TARGET_PECOFF)
        node->order = INT_MIN / 2;
    free(text);
}

bool wants_values(tree declaration)
{
    return with_values.count(descriptor_of(declaration)) && !is_coroutine_actor(declaration);
}

/* GCC's own flag for no_instrument_function is set on every function unless -pg is given. */
bool opts_out(tree declaration)
{
    return lookup_attribute("no_instrument_function", DECL_ATTRIBUTES(declaration)) ||
           lookup_attribute("naked", DECL_ATTRIBUTES(declaration));
}

bool in_system_header(tree declaration)
{
    const line_map_ordinary *map = nullptr;
    linemap_resolve_location(line_table, DECL_SOURCE_LOCATION(declaration),
                             LRK_MACRO_EXPANSION_POINT, &map);
    return map && LINEMAP_SYSP(map) && strcmp(LINEMAP_FILE(map), main_input_filename) != 0 &&
           !returns_to_user_code(map);
}

bool is_coroutine_actor(tree declaration)
{
    tree ramp = coro_get_ramp_function ? coro_get_ramp_function(declaration) : NULL_TREE;
    return ramp && coro_get_actor_function(ramp) == declaration;
}

tree coroutine_actor_of(tree declaration)
{
    if (is_coroutine_actor(declaration))
        return declaration;
    return coro_get_actor_function ? coro_get_actor_function(declaration) : NULL_TREE;
}

void describe_functions()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION(node) {
        if ((node->definition || nested_function_origin(node)) && !node->alias)
            describe(node->decl);
    }
    for (tree constructor : inline_copiers())
        describe(constructor);
}

void choose_descriptor(tree declaration)
{
    tree &attributes = DECL_ATTRIBUTES(declaration);
    if (descriptor_of(declaration)) /* inherited by something that GCC outlined */
        attributes = remove_attribute(descriptor_attribute, copy_list(attributes));

    const std::string &symbol = describe(
        is_coroutine_actor(declaration) ? coro_get_ramp_function(declaration) : declaration);
    if (symbol.empty() || forwards_to_unified_variant(declaration))
        return;
    tree value = build_tree_list(NULL_TREE, get_identifier(symbol.c_str()));
    attributes = tree_cons(get_identifier(descriptor_attribute), value, attributes);
    if (kept_by_option.count(symbol))
        note_tail_calls_are_kept(declaration);
}

void note_tail_calls_are_kept(tree declaration)
{
    tree &attributes = DECL_ATTRIBUTES(declaration);
    attributes = tree_cons(get_identifier(kept_attribute), NULL_TREE, attributes);
}

bool are_tail_calls_kept(tree declaration)
{
    return lookup_attribute(kept_attribute, DECL_ATTRIBUTES(declaration));
}

const char *descriptor_of(tree declaration)
{
    tree attribute = lookup_attribute(descriptor_attribute, DECL_ATTRIBUTES(declaration));
    return attribute ? IDENTIFIER_POINTER(TREE_VALUE(TREE_VALUE(attribute))) : nullptr;
}

} // namespace ftrace
