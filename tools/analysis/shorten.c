#include "analysis/shorten.h"

#include "base/bytes.h"
#include "base/text.h"
#include "naming/brief.h"

char *shorten_name(const char *name, size_t width)
{
    size_t size = 3 * strlen(name) + 1; /* an ellipsis may stand for one byte */
    struct brief out = {memory_new(size, 1), size, 0};
    memcpy(out.text, name, strlen(name));
    for (unsigned step = 0; step < BRIEF_STEPS && text_width(out.text) > width; step++)
        if (!brief_write(&out, name, step))
            break;
    return out.text;
}

char *shorten_to_fit(const char *name, size_t width)
{
    char *shorter = shorten_name(name, width);
    text_shorten(shorter, width);
    return shorter;
}

static void add_span(struct bytes *out, struct span span)
{
    bytes_add(out, span.at, span_size(span));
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
