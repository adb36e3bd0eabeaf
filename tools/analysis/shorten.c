#include "analysis/shorten.h"

#include "base/bytes.h"
#include "base/text.h"
#include "naming/syntax.h"

#define ELLIPSIS "\u2026"

/* How much to show. A list that lies `depth` or more lists deep is an ellipsis. */
struct detail {
    size_t argument_depth, parameter_depth;
    size_t scopes; /* the innermost so many */
    bool qualifiers;
};

static void add_span(struct bytes *out, struct span span)
{
    bytes_add(out, span.at, span_size(span));
}

static void add_type(struct bytes *out, struct span type, size_t depth);

static void add_list(struct bytes *out, struct span group, size_t depth)
{
    struct span rest = syntax_inside(group);
    if (!span_size(rest)) {
        add_span(out, group);
        return;
    }
    bytes_add(out, group.at, 1);
    if (!depth)
        add_span(out, span_of(ELLIPSIS));
    for (bool is_first = true; depth && span_size(rest); is_first = false) {
        struct span item = syntax_item(&rest);
        if (!is_first && *group.at == '<' && syntax_is_default_argument(item))
            continue;
        add_span(out, span_of(is_first ? "" : ", "));
        add_type(out, item, depth - 1);
    }
    bytes_add(out, group.end - 1, 1);
}

static void add_part(struct bytes *out, const struct name_part *part, struct detail detail)
{
    struct span arguments = syntax_inside(part->arguments), base = part->base;
    if (span_among(base, "basic_string basic_string_view basic_ostream basic_istream") &&
        span_equals(syntax_item(&arguments), span_of("char"))) {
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

static void add_path(struct bytes *out, struct span path, struct detail detail)
{
    size_t left = count_parts(path);
    for (struct name_part part; syntax_part(&path, &part);) {
        if (is_left_out(&part, path) || --left > detail.scopes)
            continue;
        add_part(out, &part, detail);
        add_span(out, span_of(left ? "::" : ""));
    }
}

static void add_type(struct bytes *out, struct span type, size_t depth)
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

char *shorten_name(const char *name, size_t width)
{
    static const struct detail steps[] = {
        {4, 4, SIZE_MAX, true}, {2, 2, SIZE_MAX, true}, {1, 1, SIZE_MAX, true},
        {0, 1, SIZE_MAX, true}, {0, 0, SIZE_MAX, true}, {0, 0, 4, true},
        {0, 0, 3, true},        {0, 0, 2, true},        {0, 0, 1, true},
        {0, 0, 1, false},       {0, 0, 0, false}};
    struct name_part last;
    struct span whole = span_of(name), path = {name, name};
    if (text_width(name) > width)
        path = syntax_function(whole, &last);
    if (!span_size(path))
        return memory_text(name, span_size(whole));
    /* The rest of a return type, as in "void (*f(int))(int)", goes with its start. */
    const char *after = *path.end == ')' ? path.end + strcspn(path.end, " ") : path.end;
    struct bytes out = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        out.count = 0;
        add_path(&out, path, steps[i]);
        bytes_add_text(&out, after);
        if (text_width((const char *)out.items) <= width)
            break;
    }
    return (char *)out.items;
}

char *shorten_to_fit(const char *name, size_t width)
{
    char *shorter = shorten_name(name, width);
    text_shorten(shorter, width);
    return shorter;
}

static char *without_types(const char *name, bool keeps_numbers)
{
    struct name_part part;
    struct span path = syntax_function(span_of(name), &part);
    struct bytes out = {0};
    while (syntax_part(&path, &part)) {
        struct span base = part.base;
        if (span_take(&base, "{lambda")) {
            add_span(&out, span_of("{lambda"));
            if (span_starts(base, "("))
                syntax_token(&base);
            base.at = keeps_numbers ? base.at : base.end - 1;
        }
        add_span(&out, base);
        if (span_size(part.arguments))
            add_span(&out, span_of(base.end[-1] == '<' ? " <*>" : "<*>"));
        bytes_print(&out, "%s", span_size(path) ? "::" : "");
    }
    return (char *)out.items;
}

char *shorten_to_template(const char *name)
{
    char *common = strchr(name, '<') ? without_types(name, true) : NULL;
    if (common && strstr(common, "<*>"))
        return common;
    free(common);
    return NULL;
}

char *shorten_to_family(const char *name)
{
    return without_types(name, false);
}
