#include "naming/syntax.h"

/* <ctype.h> depends on the locale, and is not yet set up when the runtime starts. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$' ||
           (c & 0x80);
}

static const char *after_spaces(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

static const char *after_word(const char *at, const char *end)
{
    while (at < end && is_letter(*at))
        at++;
    return at;
}

struct span span_trimmed(struct span span)
{
    span.at = after_spaces(span.at, span.end);
    while (span.end > span.at && (span.end[-1] == ' ' || span.end[-1] == '\t'))
        span.end--;
    return span;
}

bool span_among(struct span span, const char *words)
{
    for (size_t length; *words; words += length + (words[length] != 0)) {
        for (length = 0; words[length] && words[length] != ' ';)
            length++;
        if (span_equals(span, (struct span){words, words + length}))
            return true;
    }
    return false;
}

bool span_take(struct span *rest, const char *text)
{
    struct span ahead = {after_spaces(rest->at, rest->end), rest->end};
    if (!span_starts(ahead, text))
        return false;
    rest->at = ahead.at + strlen(text);
    return true;
}

bool syntax_is_word(struct span token)
{
    return span_size(token) && is_letter(*token.at);
}

/* A word, and after "operator" also its symbol, whose brackets open and close nothing. */
static const char *after_name(const char *at, const char *end)
{
    static const char symbols[] = "() [] ->* -> <=> <<= >>= << >> <= >= == != && || ++ -- += -= *= "
                                  "/= %= &= |= ^= < > + - * / % & | ^ ~ ! = ,";
    const char *word_end = after_word(at, end);
    if (!span_equals((struct span){at, word_end}, span_of("operator")))
        return word_end;
    at = after_spaces(word_end, end);
    for (ptrdiff_t size = 3; size; size--)
        if (size <= end - at && span_among((struct span){at, at + size}, symbols))
            return at + size;
    return word_end;
}

/* Inside other brackets, < and > may be an expression's. Outside, the demangler puts operands in
 * parentheses, so a < that follows one is an operator too. */
static const char *after_group(const char *at, const char *end)
{
    size_t angles = *at == '<', others = !angles;
    for (at++; at < end && (angles || others);) {
        if (is_letter(*at)) {
            at = after_name(at, end);
            continue;
        }
        if (*at == '(' || *at == '[' || *at == '{')
            others++;
        else if (others)
            others -= *at == ')' || *at == ']' || *at == '}';
        else if (*at == '<')
            angles += at[-1] != ')' && at[-1] != '<';
        else if (*at == '>')
            angles -= at[-1] != '-';
        at++;
    }
    return at;
}

struct span syntax_token(struct span *rest)
{
    const char *at = after_spaces(rest->at, rest->end);
    rest->at = at == rest->end       ? at
               : is_letter(*at)      ? after_name(at, rest->end)
               : strchr("<([{", *at) ? after_group(at, rest->end)
                                     : at + 1;
    return (struct span){at, rest->at};
}

struct span syntax_item(struct span *rest)
{
    struct span item = {rest->at, rest->at};
    for (struct span token; span_size(token = syntax_token(rest)) && *token.at != ',';)
        item.end = token.end;
    return span_trimmed(item);
}

/* Empty, and where it would have been, unless the next token is a whole group of this kind. */
static struct span take_group(struct span *rest, char opener, char closer)
{
    struct span ahead = {after_spaces(rest->at, rest->end), rest->end};
    if (span_size(ahead) && *ahead.at == opener) {
        struct span group = syntax_token(&ahead);
        if (group.end[-1] == closer) {
            *rest = ahead;
            return group;
        }
    }
    return (struct span){rest->at, rest->at};
}

/* The bracket in "void (*f(int))(int)", and not that in "f(*)". */
static bool opens_declarator(struct span rest)
{
    return span_take(&rest, "(") && (span_take(&rest, "*") || span_take(&rest, "&")) &&
           !span_take(&rest, ")") && !span_take(&rest, ",");
}

static bool take_base(struct span *rest, struct span *base)
{
    *base = syntax_token(rest);
    if (span_equals(*base, span_of("~")))
        base->end = syntax_token(rest).end;
    else if (span_equals(*base, span_of("operator"))) /* new[], ""_km, or a type to convert to */
        for (struct span ahead = *rest, token;
             span_size(token = syntax_token(&ahead)) && *token.at != '(';)
            base->end = rest->at = token.end;
    else if (!syntax_is_word(*base))
        return span_starts(*base, "{") || span_equals(*base, span_of("(anonymous namespace)"));
    return true;
}

static struct span take_qualifiers(struct span *rest)
{
    struct span qualifiers = {rest->at, rest->at};
    for (struct span ahead = *rest;
         span_among(syntax_token(&ahead), "const volatile restrict & noexcept override final");)
        qualifiers.end = rest->at = ahead.at;
    return qualifiers;
}

bool syntax_part(struct span *rest, struct name_part *part)
{
    struct span ahead = *rest, base;
    span_take(&ahead, "::");
    if (!take_base(&ahead, &base))
        return false;
    part->base = base;
    part->arguments = take_group(&ahead, '<', '>');
    part->parameters =
        opens_declarator(ahead) ? (struct span){ahead.at, ahead.at} : take_group(&ahead, '(', ')');
    part->qualifiers = span_size(part->parameters) ? take_qualifiers(&ahead) : part->parameters;
    *rest = ahead;
    return true;
}

struct span syntax_path(struct span *rest, struct name_part *last)
{
    rest->at = after_spaces(rest->at, rest->end);
    struct span path = {rest->at, rest->at};
    while (syntax_part(rest, last)) {
        path.end = rest->at;
        if (!span_take(&(struct span){rest->at, rest->end}, "::"))
            break;
    }
    return path;
}

struct span syntax_function(struct span text, struct name_part *last)
{
    for (bool is_first = true;; is_first = false) {
        struct span path = syntax_path(&text, last);
        if (span_size(path)) {
            bool is_type = span_equals(last->base, span_of("decltype"));
            if (span_size(last->parameters) ? !is_type : is_first && !span_size(span_trimmed(text)))
                return path;
        } else if (opens_declarator(text)) {
            span_take(&text, "(");
        } else if (is_first || !(span_take(&text, "*") || span_take(&text, "&"))) {
            return path;
        }
    }
}

bool syntax_is_unspoken(const struct name_part *part)
{
    struct span base = part->base;
    if (span_size(part->arguments) || span_size(part->parameters))
        return false;
    if (span_starts(base, "(") || span_starts(base, "__") || span_starts(base, "lts_2"))
        return true;
    const char *version = base.end;
    while (version > base.at && (is_digit(version[-1]) || version[-1] == '_'))
        version--;
    return version > base.at && version < base.end && (version[-1] | 0x20) == 'v' &&
           (version - 1 == base.at || version[-2] == '_');
}

bool syntax_is_default_argument(struct span item)
{
    struct name_part last;
    return span_starts(item, "std::") && span_size(syntax_path(&item, &last)) &&
           span_among(last.base, "allocator char_traits less hash equal_to default_delete");
}
