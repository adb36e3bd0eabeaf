#include "naming/spelling.h"

enum { DEPTH_LIMIT = 24 };

struct comparison {
    enum name_fit fit;
    unsigned depth;
    bool is_template; /* so T may stand for a type */
};

static bool accept_fit(struct comparison *comparison, enum name_fit left_out)
{
    comparison->fit |= left_out;
    return true;
}

static bool is_empty(struct span span)
{
    return !span_size(span_trimmed(span));
}

static bool is_text(struct span span, const char *text)
{
    return span_equals(span, span_of(text));
}

/* A type up to its declarator: "unsigned long const", or "const std::string". */
struct specifiers {
    bool is_const, is_volatile, is_unsigned, is_signed;
    unsigned longs;
    bool has_any_long; /* long on Linux, and long long on Windows */
    struct span name;  /* a path or a number; for "short" and "long" alone, "short" and "int" */
};

static const struct {
    const char *names, *meaning;
} integer_aliases[] = {
    {"size_t uint64_t uintptr_t uintmax_t", "unsigned long"},
    {"ssize_t ptrdiff_t int64_t intptr_t intmax_t", "long"},
    {"uint32_t", "unsigned"},
    {"int32_t", "int"},
    {"uint16_t", "unsigned short"},
    {"int16_t", "short"},
    {"uint8_t", "unsigned char"},
    {"int8_t", "signed char"},
    {"nullptr_t", "decltype(nullptr)"},
};

static bool take_keyword(struct span *rest, struct specifiers *type)
{
    struct span ahead = *rest, word = syntax_token(&ahead);
    if (!span_among(word, "const volatile unsigned signed long short int char double __int128 "
                          "struct class union enum typename"))
        return false;
    *rest = ahead;
    type->is_const |= is_text(word, "const");
    type->is_volatile |= is_text(word, "volatile");
    type->is_unsigned |= is_text(word, "unsigned");
    type->is_signed |= is_text(word, "signed");
    type->longs += is_text(word, "long");
    if (span_among(word, "short char double __int128"))
        type->name = word;
    else if (!span_size(type->name) && span_among(word, "unsigned signed long int"))
        type->name = span_of("int");
    return true;
}

static void take_specifiers(struct span *rest, struct specifiers *type)
{
    while (take_keyword(rest, type))
        continue;
    struct name_part last;
    struct span ahead = *rest, path = syntax_path(&ahead, &last);
    if (span_size(type->name) || !span_size(path))
        return;
    if (span_size(last.parameters) && !is_text(last.base, "decltype")) /* a function's type */
        path.end = last.parameters.at;
    rest->at = path.end;
    struct span bare = path = span_trimmed(path);
    span_take(&bare, "std::");
    for (size_t i = 0; i < sizeof integer_aliases / sizeof *integer_aliases; i++) {
        if (span_among(bare, integer_aliases[i].names)) {
            struct span meaning = span_of(integer_aliases[i].meaning);
            take_specifiers(&meaning, type);
            type->has_any_long = true;
        }
    }
    if (!span_size(type->name))
        type->name = path;
    while (take_keyword(rest, type))
        continue;
}

/* Reads std::string as basic_string<char>, and so on. */
static struct name_part without_alias(struct name_part part)
{
    static const char *const templates[] = {
        "basic_string",        "basic_string_view",   "basic_ostream",  "basic_istream",
        "basic_iostream",      "basic_stringstream",  "basic_ofstream", "basic_ifstream",
        "basic_ostringstream", "basic_istringstream", "basic_fstream",  "basic_streambuf"};
    static const char *const characters[][2] = {{"w", "<wchar_t>"},
                                                {"u8", "<char8_t>"},
                                                {"u16", "<char16_t>"},
                                                {"u32", "<char32_t>"},
                                                {"", "<char>"}};
    struct span bare = part.base;
    size_t kind = 0;
    while (!span_take(&bare, characters[kind][0]))
        kind++;
    for (size_t i = 0; i < sizeof templates / sizeof *templates && !span_size(part.arguments);
         i++) {
        if (is_text(bare, templates[i] + strlen("basic_"))) {
            part.base = span_of(templates[i]);
            part.arguments = span_of(characters[kind][1]);
        }
    }
    return part;
}

/* Spells both out, if that gives them one base. */
static bool unalias(struct name_part *a, struct name_part *b)
{
    if (!span_starts(a->base, "basic_") && !span_starts(b->base, "basic_"))
        return false;
    struct name_part long_a = without_alias(*a), long_b = without_alias(*b);
    if (!span_equals(long_a.base, long_b.base))
        return false;
    *a = long_a;
    *b = long_b;
    return true;
}

static bool types_fit(struct comparison *comparison, struct span written, struct span type,
                      bool is_parameter);

/* A last * or ellipsis stands for any more items or none, and another * for one. */
static bool lists_fit(struct comparison *comparison, struct span written, struct span list)
{
    bool is_parameters = span_starts(written, "(");
    written = syntax_inside(written);
    list = syntax_inside(list);
    if (is_parameters && is_text(written, "void"))
        written.at = written.end;
    while (!is_empty(written)) {
        struct span item = syntax_item(&written);
        if ((is_text(item, "*") || is_text(item, SYNTAX_ELLIPSIS)) && is_empty(written))
            return true;
        if (is_empty(list))
            return false;
        struct span known = syntax_item(&list);
        if (!is_text(item, "*") && !types_fit(comparison, item, known, is_parameters))
            return false;
    }
    while (!is_empty(list)) {
        struct span known = syntax_item(&list);
        if (is_parameters || !(syntax_is_default_argument(known) ||
                               (is_text(known, "void") && accept_fit(comparison, WITHOUT_DETAIL))))
            return false;
    }
    return true;
}

/* "{lambda(int)#2}" may be written without its parameters, its number, or both. */
static bool lambdas_fit(struct comparison *comparison, struct span written, struct span base)
{
    if (!span_take(&written, "{lambda") || !span_take(&base, "{lambda"))
        return false;
    while (span_size(base) && *base.at != '(')
        syntax_token(&base);
    struct span parameters = syntax_token(&base);
    written = span_trimmed(written);
    if (span_starts(written, "(") && !lists_fit(comparison, syntax_token(&written), parameters))
        return false;
    written = span_trimmed(written);
    return is_text(written, "}") || span_equals(written, base);
}

static bool bases_fit(struct comparison *comparison, struct span written, struct span base)
{
    if (span_equals(written, base))
        return true;
    if (span_starts(base, "{lambda"))
        return lambdas_fit(comparison, written, base);
    if (!span_take(&written, "operator") || !span_take(&base, "operator") ||
        syntax_is_word(written) || syntax_is_word(base))
        return false;
    return span_equals(span_trimmed(written), span_trimmed(base)) ||
           types_fit(comparison, written, base, false);
}

static unsigned qualifier_bits(struct span qualifiers)
{
    unsigned bits = 0;
    for (struct span word; span_size(word = syntax_token(&qualifiers));)
        bits += is_text(word, "const") + 2 * is_text(word, "volatile") + 4 * is_text(word, "&");
    return bits;
}

static bool details_fit(struct comparison *comparison, const struct name_part *written,
                        const struct name_part *part)
{
    if (span_size(written->arguments)
            ? !span_size(part->arguments) ||
                  !lists_fit(comparison, written->arguments, part->arguments)
            : span_size(part->arguments) && !accept_fit(comparison, WITHOUT_DETAIL))
        return false;
    if (!span_size(written->parameters))
        return true;
    if (!span_size(part->parameters)) /* a C function's, or main's, are not known */
        return is_text(syntax_inside(written->parameters), "*") || is_text(part->base, "main");
    unsigned qualifiers = qualifier_bits(written->qualifiers);
    return lists_fit(comparison, written->parameters, part->parameters) &&
           (qualifiers == qualifier_bits(part->qualifiers) ||
            (!qualifiers && accept_fit(comparison, WITHOUT_CONST)));
}

/* What paths_fit() compares. Trying each start by bases alone keeps its time from growing
 * exponentially with the nesting. */
enum reach { BASES, EVERYTHING };

/* Compares from the start of both to their ends. */
static bool parts_fit(struct comparison *comparison, struct span written, struct span path,
                      const struct name_part *own, enum reach reach)
{
    struct name_part wanted, part;
    bool is_type = comparison->depth > 0;
    while (syntax_part(&written, &wanted)) {
        for (;; accept_fit(comparison, WITHOUT_DETAIL)) {
            if (!syntax_part(&path, &part))
                return false;
            if (bases_fit(comparison, wanted.base, part.base))
                break;
            if ((is_type || span_size(written)) && unalias(&wanted, &part))
                break;
            if (!syntax_is_unspoken(&part))
                return false;
        }
        if (syntax_is_lambda(&part) && !is_type && !span_size(written))
            syntax_part(&path, &part); /* a lambda stands for its operator() */
        if (own && !span_size(path)) {
            part.parameters = own->parameters;
            part.qualifiers = own->qualifiers;
        }
        if (reach == EVERYTHING && !details_fit(comparison, &wanted, &part))
            return false;
    }
    return !span_size(path);
}

static bool paths_fit(struct comparison *comparison, struct span written, struct span path,
                      const struct name_part *own)
{
    bool is_rooted = span_starts(written, "::");
    for (struct name_part skipped;;) {
        struct comparison trial = *comparison;
        if (parts_fit(&trial, written, path, own, BASES))
            return parts_fit(comparison, written, path, own, EVERYTHING);
        if (is_rooted || !syntax_part(&path, &skipped))
            return false;
        accept_fit(comparison, comparison->depth || syntax_is_unspoken(&skipped) ? WITHOUT_DETAIL
                                                                                 : WITHOUT_SCOPES);
    }
}

/* The demangler writes 3ul where the source has 3. */
static struct span without_suffix(struct span number)
{
    while (span_size(number) && strchr("ulUL", number.end[-1]))
        number.end--;
    return number;
}

static bool names_fit(struct comparison *comparison, struct span written, struct span name)
{
    if (span_equals(written, name))
        return true;
    if (!span_size(written) || !span_size(name))
        return false;
    if (*written.at >= '0' && *written.at <= '9')
        return span_equals(without_suffix(written), without_suffix(name));
    return paths_fit(comparison, written, name, NULL);
}

/* What follows the specifiers: stars, ampersands, and the lists of a function's type. */
static bool declarators_fit(struct comparison *comparison, struct span written, struct span rest,
                            bool is_parameter)
{
    for (;;) {
        struct span wanted = syntax_token(&written), token = syntax_token(&rest);
        if (!span_size(token)) {
            /* Neither a parameter's own const nor its name is a part of the function's type. */
            if (is_parameter && is_text(wanted, "const"))
                wanted = syntax_token(&written);
            return is_empty(written) &&
                   (!span_size(wanted) || (is_parameter && syntax_is_word(wanted)));
        }
        if (!span_equals(wanted, token) &&
            !(span_starts(wanted, "(") && span_starts(token, "(") && !is_text(wanted, "(*)") &&
              lists_fit(comparison, wanted, token)))
            return false;
    }
}

static bool types_fit(struct comparison *comparison, struct span written, struct span type,
                      bool is_parameter)
{
    if (comparison->depth == DEPTH_LIMIT)
        return false;
    struct specifiers wanted = {.name = {written.at, written.at}},
                      known = {.name = {type.at, type.at}};
    take_specifiers(&written, &wanted);
    take_specifiers(&type, &known);
    bool is_value = is_parameter && is_empty(type);
    if (!is_value && (wanted.is_const != known.is_const || wanted.is_volatile != known.is_volatile))
        return false;
    comparison->depth++;
    bool fits =
        wanted.is_unsigned == known.is_unsigned &&
        (wanted.is_signed == known.is_signed || !is_text(known.name, "char")) &&
        (wanted.has_any_long ? !wanted.longs == !known.longs : wanted.longs == known.longs) &&
        names_fit(comparison, wanted.name, known.name);
    if (!fits && comparison->is_template && span_among(wanted.name, "T U V auto"))
        fits = accept_fit(comparison, WITHOUT_DETAIL);
    fits = fits && declarators_fit(comparison, written, type, is_parameter);
    comparison->depth--;
    return fits;
}

enum name_fit spelling_compare(struct span written, struct span path, const struct name_part *own)
{
    struct comparison comparison = {FIT_WHOLE, 0, false};
    struct name_part part;
    for (struct span rest = path; syntax_part(&rest, &part);)
        comparison.is_template |= span_size(part.arguments) > 0;
    return paths_fit(&comparison, written, path, own) ? comparison.fit : FIT_NONE;
}

/* The next base that the source spells; of a lambda, its number. Empty at the end. */
static struct span take_family_part(struct span *path, bool minds_lambda_numbers)
{
    for (struct name_part part; syntax_part(path, &part);) {
        struct span number = {part.base.end - 1, part.base.end};
        while (minds_lambda_numbers && number.at > part.base.at && *number.at != '#')
            number.at--;
        if (!syntax_is_unspoken(&part) || !span_size(*path))
            return syntax_is_lambda(&part) ? number : part.base;
    }
    return (struct span){path->at, path->at};
}

bool spelling_is_one_family(struct span a, struct span b, bool minds_lambda_numbers)
{
    for (;;) {
        struct span base = take_family_part(&a, minds_lambda_numbers);
        if (!span_equals(base, take_family_part(&b, minds_lambda_numbers)))
            return false;
        if (!span_size(base))
            return true;
    }
}
