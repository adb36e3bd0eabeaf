/* The shape of a C++ name, as the demangler or a person spells it. Like all of this folder, it uses
 * only libc and allocates nothing, since the runtime, the plugins and the tools all compile it. */
#ifndef FTRACE_NAMING_SYNTAX_H
#define FTRACE_NAMING_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define SYNTAX_ELLIPSIS "\u2026"

/* A stretch of a text that lives elsewhere. */
struct span {
    const char *at, *end;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

static inline size_t span_size(struct span span)
{
    return (size_t)(span.end - span.at);
}

static inline bool span_equals(struct span a, struct span b)
{
    return span_size(a) == span_size(b) && memcmp(a.at, b.at, span_size(a)) == 0;
}

static inline bool span_starts(struct span span, const char *prefix)
{
    return span_size(span) >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

struct span span_trimmed(struct span span);
/* Whether it is one of `words`, which single spaces divide. */
bool span_among(struct span span, const char *words);
/* Removes any spaces and then `text` from the front, if that is there. */
bool span_take(struct span *rest, const char *text);

/* Removes and returns the next word, operator's name, bracketed group or other character. Empty at
 * the end. A bracket that is never closed runs to the end. */
struct span syntax_token(struct span *rest);
bool syntax_is_word(struct span token);
/* Removes and returns the next item of a list, which is given without its brackets. */
struct span syntax_item(struct span *rest);

static inline struct span syntax_inside(struct span group)
{
    return span_size(group) < 2 ? (struct span){group.end, group.end}
                                : span_trimmed((struct span){group.at + 1, group.end - 1});
}

/* What stands between two "::". The lists have their brackets, and are empty where absent. */
struct name_part {
    struct span base;      /* parse, ~Box, operator<, {lambda(int)#1}, (anonymous namespace) */
    struct span arguments; /* <int> */
    struct span parameters, qualifiers; /* (char const*) const & */
};

/* Removes the next part, and any "::" before it. False, with `rest` unchanged, if there is none. */
bool syntax_part(struct span *rest, struct name_part *part);
/* Removes and returns parts for as long as "::" joins them. Empty if there is none. */
struct span syntax_path(struct span *rest, struct name_part *last);
/* Finds a function's own path, behind any return type. Empty if the text has no such shape. Other
 * text may follow the path. */
struct span syntax_function(struct span text, struct name_part *last);

static inline bool syntax_is_lambda(const struct name_part *part)
{
    return span_starts(part->base, "{lambda");
}

/* A namespace that source code does not spell: anonymous, or by its looks inline, as are __cxx11,
 * v9 and json_abi_v3_11_2. */
bool syntax_is_unspoken(const struct name_part *part);
/* A template argument that the standard library supplies, such as std::allocator<int>. */
bool syntax_is_default_argument(struct span item);

#endif
