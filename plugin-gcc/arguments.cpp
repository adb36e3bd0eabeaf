/* A site takes a value in the type that it has, and the runtime widens it. So nothing comes between
 * a tail call and the return but the site itself. */
#include "arguments.h"

#include "functions.h"
#include "plugin.h"
#include "sites.h"

namespace ftrace
{
namespace
{

bool is_plain_char(tree type)
{
    return TYPE_MAIN_VARIANT(type) == char_type_node && !TYPE_VOLATILE(type);
}

void add_enumerators(ftrace_source_value &value, tree type)
{
    for (tree each = TYPE_VALUES(TYPE_MAIN_VARIANT(type)); each; each = TREE_CHAIN(each)) {
        tree number = TREE_VALUE(each);
        if (TREE_CODE(number) == CONST_DECL)
            number = DECL_INITIAL(number);
        if (number && TREE_CODE(number) == INTEGER_CST)
            ftrace_value_add_enumerator(&value, IDENTIFIER_POINTER(TREE_PURPOSE(each)),
                                        TREE_INT_CST_LOW(fold_convert(type, number)));
    }
}

ftrace_value_form float_form(tree type)
{
    switch (DECIMAL_FLOAT_TYPE_P(type) ? 0 : REAL_MODE_FORMAT(TYPE_MODE(type))->p) {
    case 24:
    case 53:
    case 113:
        return FTRACE_FORM_FLOAT;
    case 64:
        return FTRACE_FORM_X87;
    default:
        return FTRACE_FORM_NONE;
    }
}

void describe_type(ftrace_source_value &value, tree type)
{
    value.size = int_size_in_bytes(type);
    switch (TREE_CODE(type)) {
    case ENUMERAL_TYPE:
    case INTEGER_TYPE:
        if (!COMPLETE_TYPE_P(type))
            break;
        value.form = TYPE_UNSIGNED(type) ? FTRACE_FORM_UNSIGNED : FTRACE_FORM_SIGNED;
        if (TREE_CODE(type) == ENUMERAL_TYPE)
            add_enumerators(value, type);
        break;
    case BOOLEAN_TYPE:
        value.form = FTRACE_FORM_BOOL;
        break;
    case REAL_TYPE:
        value.form = float_form(type);
        break;
    case POINTER_TYPE:
        value.form = is_plain_char(TREE_TYPE(type)) ? FTRACE_FORM_C_STRING : FTRACE_FORM_POINTER;
        break;
    case RECORD_TYPE:
        if (type_as_string)
            ftrace_value_set_class(&value, type_as_string(TYPE_MAIN_VARIANT(type), 0));
        break;
    default:
        break;
    }
}

/* Of a parameter or a result. One that is DECL_BY_REFERENCE has the type of a reference by now. */
ftrace_source_value describe_value(tree declaration, ftrace_value_role role, const char *name)
{
    ftrace_source_value value = {};
    tree type = TREE_TYPE(declaration);
    bool is_copy = DECL_BY_REFERENCE(declaration);
    value.is_indirect = is_copy || TREE_CODE(type) == REFERENCE_TYPE;
    if (!value.is_indirect) {
        describe_type(value, type);
        if (value.is_indirect) /* a string that is not passed by its address */
            value.form = FTRACE_FORM_NONE;
    } else if (tree referent = TREE_TYPE(type); !TYPE_VOLATILE(referent)) {
        describe_type(value, referent);
    }
    if (!value.form && TREE_CODE(type) == REFERENCE_TYPE && !is_copy) {
        bool is_text = lang_GNU_CXX() && TREE_CODE(TREE_TYPE(type)) == ARRAY_TYPE &&
                       is_plain_char(TREE_TYPE(TREE_TYPE(type)));
        value.form = is_text ? FTRACE_FORM_C_STRING : FTRACE_FORM_POINTER;
        value.size = int_size_in_bytes(type);
        value.is_indirect = false;
    }
    value.role = role;
    value.name = name;
    return value;
}

std::vector<tree> words_of(const ftrace_source_value &value, tree object)
{
    tree type = TREE_TYPE(object);
    if (value.is_indirect || value.size <= sizeof(uint64_t))
        return {object};
    std::vector<tree> words;
    if (TREE_CODE(type) == RECORD_TYPE) {
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
            if (TREE_CODE(field) == FIELD_DECL)
                words.push_back(build3(COMPONENT_REF, TREE_TYPE(field), object, field, NULL_TREE));
        return words;
    }
    tree wide = build_nonstandard_integer_type(128, true);
    tree bits = fold_build1(VIEW_CONVERT_EXPR, wide, object);
    tree high = fold_build2(RSHIFT_EXPR, wide, bits, build_int_cst(integer_type_node, 64));
    return {fold_convert(uint64_type_node, bits), fold_convert(uint64_type_node, high)};
}

/* Once inlined, these may read what the program left unset and never reads itself. */
void append_site(gimple_seq *sequence, function *body, const ftrace_source_value &value,
                 tree object)
{
    if (!value.form)
        return;
    std::vector<tree> words = words_of(value, object);
    for (tree &word : words) {
        gimple_seq steps = nullptr;
        word = force_gimple_operand(unshare_expr(word), &steps, true, NULL_TREE);
        gimple_seq_add_seq_without_update(sequence, steps);
    }
    gimple_seq_add_stmt_without_update(sequence, build_value_site(body, value, words));
    for (gimple_stmt_iterator at = gsi_start(*sequence); !gsi_end_p(at); gsi_next(&at))
        forbid_warnings(gsi_stmt(at));
}

/* A return with no exit just before it follows a tail call, and has no result to give. */
void place_results(function *body, const ftrace_source_value &value)
{
    edge out;
    edge_iterator edges;
    FOR_EACH_EDGE(out, edges, EXIT_BLOCK_PTR_FOR_FN(body)->preds) {
        gimple_stmt_iterator at = gsi_last_nondebug_bb(out->src);
        greturn *end = dyn_cast<greturn *>(gsi_stmt(at));
        tree result = end ? gimple_return_retval(end) : NULL_TREE;
        gsi_prev(&at);
        if (!result || gsi_end_p(at) || !is_site(gsi_stmt(at)))
            continue;
        gimple_seq sequence = nullptr;
        append_site(&sequence, body, value, result);
        gsi_insert_seq_before(&at, sequence, GSI_SAME_STMT);
    }
}

} // namespace

void place_values(function *body, gimple *entry)
{
    std::vector<ftrace_source_value> values;
    std::vector<tree> parameters;
    for (tree each = DECL_ARGUMENTS(body->decl); each; each = DECL_CHAIN(each)) {
        const char *name = DECL_NAME(each) ? IDENTIFIER_POINTER(DECL_NAME(each)) : "";
        if (DECL_ARTIFICIAL(each) && strcmp(name, "this") != 0)
            continue;
        parameters.push_back(each);
        values.push_back(describe_value(each, FTRACE_ROLE_PARAMETER, name));
    }
    values.push_back(describe_value(DECL_RESULT(body->decl), FTRACE_ROLE_RESULT, "result"));
    emit(ftrace_values_text(descriptor_of(body->decl), values.data(), values.size()));

    gimple_seq sequence = nullptr;
    for (size_t i = 0; i < parameters.size(); i++)
        append_site(&sequence, body, values[i], parameters[i]);
    place_results(body, values.back());
    gimple_stmt_iterator at = gsi_for_stmt(entry);
    gsi_insert_seq_after(&at, sequence, GSI_SAME_STMT);
}

/* The function that the source calls makes the frame, and passes it to the actor, which is the
 * body. */
void place_coroutine_values(function *body, gimple *entry)
{
    tree actor = coroutine_actor_of(body->decl);
    if (!actor || !target->values)
        return;
    ftrace_source_value value = ftrace_coroutine_value();
    emit(ftrace_values_text(descriptor_of(body->decl), &value, 1));
    auto site_for = [&](tree frame) {
        gimple_seq sequence = nullptr;
        append_site(&sequence, body, value, frame);
        return sequence;
    };
    if (actor == body->decl) {
        gimple_stmt_iterator at = gsi_for_stmt(entry);
        gsi_insert_seq_after(&at, site_for(DECL_ARGUMENTS(actor)), GSI_SAME_STMT);
        return;
    }
    basic_block block;
    FOR_EACH_BB_FN(block, body) {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (is_gimple_call(gsi_stmt(at)) && gimple_call_fndecl(gsi_stmt(at)) == actor)
                gsi_insert_seq_before(&at, site_for(gimple_call_arg(gsi_stmt(at), 0)),
                                      GSI_SAME_STMT);
    }
}

} // namespace ftrace
