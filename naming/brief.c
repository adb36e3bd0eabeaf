#include "naming/brief.h"

#include <stdint.h>

/* How much to show. A list that lies `depth` or more lists deep is an ellipsis. */
struct detail {
    size_t argument_depth, parameter_depth;
    size_t scopes; /* the innermost so many */
    bool qualifiers;
};

static void add_span(struct brief *out, struct span span)
{
    size_t room = out->size - 1 - out->length,
           size = span_size(span) < room ? span_size(span) : room;
    memcpy(out->text + out->length, span.at, size);
    out->length += size;
    out->text[out->length] = 0;
}

static void add_type(struct brief *out, struct span type, size_t depth);

static bool are_defaults(struct span arguments)
{
    while (span_size(arguments))
        if (!syntax_is_default_argument(syntax_item(&arguments)))
            return false;
    return true;
}

static void add_list(struct brief *out, struct span group, size_t depth)
{
    struct span rest = syntax_inside(group);
    if (!span_size(rest)) {
        add_span(out, group);
        return;
    }
    add_span(out, (struct span){group.at, group.at + 1});
    if (!depth)
        add_span(out, span_of(SYNTAX_ELLIPSIS));
    for (bool is_first = true; depth && span_size(rest); is_first = false) {
        if (!is_first && *group.at == '<' && are_defaults(rest))
            break;
        add_span(out, span_of(is_first ? "" : ", "));
        add_type(out, syntax_item(&rest), depth - 1);
    }
    add_span(out, (struct span){group.end - 1, group.end});
}

static void add_part(struct brief *out, const struct name_part *part, struct detail detail)
{
    struct span arguments = syntax_inside(part->arguments), base = part->base;
    if (span_among(base, "basic_string basic_string_view basic_ostream basic_istream") &&
        span_equals(syntax_item(&arguments), span_of("char")) && are_defaults(arguments)) {
        span_take(&base, "basic_");
        add_span(out, base);
    } else if (span_take(&base, "{lambda")) {
        add_span(out, span_of("{lambda"));
        add_list(out, syntax_token(&base), detail.parameter_depth);
        add_span(out, base);
    } else {
        add_span(out, base);
        add_span(out, span_of(span_size(part->arguments) && base.end[-1] == '<' ? " " : ""));
        add_list(out, part->arguments, detail.argument_depth);
    }
    add_list(out, part->parameters, detail.parameter_depth);
    if (detail.qualifiers)
        add_span(out, part->qualifiers);
}

static bool is_left_out(const struct name_part *part, struct span rest)
{
    return span_size(rest) && syntax_is_unspoken(part);
}

static size_t count_parts(struct span path)
{
    size_t count = 0;
    for (struct name_part part; syntax_part(&path, &part);)
        count += !is_left_out(&part, path);
    return count;
}

static void add_path(struct brief *out, struct span path, struct detail detail)
{
    size_t left = count_parts(path);
    for (struct name_part part; syntax_part(&path, &part);) {
        if (is_left_out(&part, path) || --left > detail.scopes)
            continue;
        add_part(out, &part, detail);
        add_span(out, span_of(left ? "::" : ""));
    }
}

static void add_type(struct brief *out, struct span type, size_t depth)
{
    while (span_size(type)) {
        struct name_part last;
        const char *start = type.at;
        struct span path = syntax_path(&type, &last);
        add_span(out, (struct span){start, path.at});
        if (span_size(path))
            add_path(out, path, (struct detail){depth, depth, SIZE_MAX, true});
        else
            add_span(out, syntax_token(&type));
    }
}

bool brief_write(struct brief *out, const char *name, unsigned step)
{
    static const struct detail steps[BRIEF_STEPS] = {
        {4, 4, SIZE_MAX, true}, {2, 2, SIZE_MAX, true}, {1, 1, SIZE_MAX, true},
        {0, 1, SIZE_MAX, true}, {0, 0, SIZE_MAX, true}, {0, 0, 4, true},
        {0, 0, 3, true},        {0, 0, 2, true},        {0, 0, 1, true},
        {0, 0, 1, false},       {0, 0, 0, false}};
    struct name_part last;
    struct span path = syntax_function(span_of(name), &last);
    if (!span_size(path))
        return false;
    out->length = 0;
    add_path(out, path, steps[step]);
    /* The rest of a return type, as in "int (&f(int)) [3]", goes with its start. */
    struct span after = span_of(path.end);
    while (*path.end == ')' &&
           (span_starts(after, ")") || span_starts(after, "(") ||
            (span_starts(after, " [") && after.at[2] >= '0' && after.at[2] <= '9')))
        syntax_token(&after);
    add_span(out, after);
    return true;
}

bool brief_for_message(char text[BRIEF_SIZE], const char *name)
{
    struct brief out = {text, BRIEF_SIZE, BRIEF_SIZE};
    for (unsigned step = 0; step < BRIEF_STEPS && out.length > BRIEF_WIDTH; step++)
        if (strlen(name) <= BRIEF_WIDTH || !brief_write(&out, name, step))
            return false;
    return true;
}
