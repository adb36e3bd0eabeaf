#include "analysis/where.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/glob.h"
#include "analysis/near.h"
#include "analysis/value_name.h"
#include "analysis/value_text.h"

/* An operator is the set of outcomes that it accepts. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8, ANY = 15, GLOB = 16 };

struct comparison {
    uint32_t slot;
    unsigned accepts;
    char *text; /* the right side */
    bool is_number;
    long double number;
    /* By key: the enumerator that `text` names there, or NULL. */
    const struct trace_enumerator **enumerators;
};

/* Comparisons joined by &&. One of a condition's terms must hold. */
struct term {
    where_truths needs;
    bool ends_condition;
};

struct where {
    const struct trace *trace;
    ARRAY(struct comparison) comparisons;
    ARRAY(struct term) terms;
    uint64_t hash;
};

struct parser {
    struct where *where;
    const char *whole, *at;
    bool may_match_nothing;
    struct error *error;
};

static bool take(struct parser *parser, const char *sign)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    size_t length = strlen(sign);
    if (strncmp(parser->at, sign, length) != 0 ||
        (isalpha((unsigned char)*sign) && !isspace((unsigned char)parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

static bool expected(struct parser *parser, const char *what)
{
    return fail(parser->error,
                "--where '%s' needs %s %s%s%s. Write it as 'size > 4096', 'path ~ \"*.json\"' or "
                "'op == ADD && result < 0'.",
                parser->whole, what, *parser->at ? "before '" : "at its end", parser->at,
                *parser->at ? "'" : "");
}

/* A word, or any text in quotes. NULL if there is neither. */
static char *take_word(struct parser *parser, bool *is_quoted)
{
    take(parser, "");
    char quote = *parser->at;
    if (!(*is_quoted = quote == '"' || quote == '\'')) {
        size_t length = strcspn(parser->at, " \t\r\n<>=!~&|()\"'");
        parser->at += length;
        return length ? memory_text(parser->at - length, length) : NULL;
    }
    char *word = memory_new(strlen(parser->at), 1), *end = word;
    for (parser->at++; *parser->at && *parser->at != quote; *end++ = *parser->at++)
        parser->at += *parser->at == '\\' && (parser->at[1] == quote || parser->at[1] == '\\');
    if (take(parser, (char[]){quote, '\0'}))
        return word;
    free(word);
    return NULL;
}

static bool read_number(const char *text, long double *number)
{
    char *end;
    *number = strtold(text, &end);
    return end != text && !*end;
}

static bool read_literal(const char *text, long double *number)
{
    static const char *const words[] = {"true", "false", "NULL", "null", "nullptr"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcmp(text, words[i]) == 0) {
            *number = i == 0;
            return true;
        }
    }
    return read_number(text, number);
}

static bool names_enumerator(const char *text, const char *name)
{
    const char *last = strrchr(text, ':'), *own = strrchr(name, ':');
    return strcmp(text, name) == 0 ||
           ((!last || !own) && strcmp(last ? last + 1 : text, own ? own + 1 : name) == 0);
}

/* Fails if the right side is a word that no value of that name can equal. */
static bool find_enumerators(struct parser *parser, struct comparison *comparison, const char *name)
{
    const struct trace *trace = parser->where->trace;
    struct near near = near_begin(comparison->text, true);
    bool may_match = comparison->is_number || comparison->accepts & GLOB ||
                     comparison->accepts == ANY || parser->may_match_nothing;
    comparison->enumerators = memory_new(trace->keys.count + 1, sizeof *comparison->enumerators);
    for (size_t i = 0; i < trace->keys.count; i++) {
        const struct trace_key *key = &trace->keys.items[i];
        if (key->slot != comparison->slot)
            continue;
        for (size_t at = 0; at < key->enumerator_count; at++) {
            if (names_enumerator(comparison->text, key->enumerators[at].name))
                comparison->enumerators[i] = &key->enumerators[at];
            near_consider(&near, key->enumerators[at].name);
        }
        may_match |=
            comparison->enumerators[i] || key->role == KEY_MARK || key->type == KEY_POINTER;
    }
    if (may_match)
        return true;
    fail(parser->error, "--where '%s': %s is %s, and '%s' is not.", parser->whole, name,
         near.count ? "a number or one of its enum's names" : "a number", comparison->text);
    return near_fail(&near, parser->error);
}

static unsigned take_operator(struct parser *parser)
{
    static const struct {
        const char *sign;
        unsigned accepts;
    } operators[] = {{"==", EQUAL},
                     {"!=", ANY & ~EQUAL},
                     {"<=", LESS | EQUAL},
                     {">=", GREATER | EQUAL},
                     {"!~", GLOB | UNORDERED},
                     {"=", EQUAL},
                     {"<", LESS},
                     {">", GREATER},
                     {"~", GLOB | EQUAL}};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (take(parser, operators[i].sign))
            return operators[i].accepts;
    return ANY;
}

static bool take_right_side(struct parser *parser, struct comparison *comparison)
{
    bool is_quoted = true;
    comparison->accepts = take_operator(parser);
    comparison->text =
        comparison->accepts == ANY ? memory_text("", 0) : take_word(parser, &is_quoted);
    if (!comparison->text)
        return expected(parser, is_quoted ? "a closing quote" : "a value");
    comparison->is_number =
        (is_quoted ? read_number : read_literal)(comparison->text, &comparison->number);
    return true;
}

static bool take_comparison(struct parser *parser, struct term *term)
{
    struct where *where = parser->where;
    if (where->comparisons.count == WHERE_COMPARISON_LIMIT)
        return fail(parser->error, "--where takes up to %d comparisons. Use ~ with a glob.",
                    WHERE_COMPARISON_LIMIT);
    bool is_quoted;
    char *name = take_word(parser, &is_quoted);
    if (!name)
        return expected(parser, is_quoted ? "a closing quote" : "a name");
    term->needs |= (where_truths)1 << where->comparisons.count;
    struct comparison *comparison = ARRAY_ADD(where->comparisons);
    bool is_sound = take_right_side(parser, comparison);
    if (is_sound)
        comparison->slot = value_name_find(where->trace, name, parser->error);
    is_sound = is_sound && (comparison->slot != NO_SLOT || parser->may_match_nothing) &&
               find_enumerators(parser, comparison, name);
    free(name);
    return is_sound;
}

static bool take_condition(struct parser *parser)
{
    struct term *term;
    do {
        term = ARRAY_ADD(parser->where->terms);
        do {
            if (!take_comparison(parser, term))
                return false;
        } while (take(parser, "&&") || take(parser, "and"));
    } while (take(parser, "||") || take(parser, "or"));
    term->ends_condition = true;
    return !*parser->at || expected(parser, "a comparison's sign, && or ||");
}

struct where *where_parse(const struct trace *trace, const char *const *texts, size_t count,
                          bool may_match_nothing, struct error *error)
{
    struct where *where = memory_new(1, sizeof *where);
    where->trace = trace;
    for (size_t i = 0; i < count; i++) {
        where->hash = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), where->hash);
        if (!take_condition(
                &(struct parser){where, texts[i], texts[i], may_match_nothing, error})) {
            where_free(where);
            return NULL;
        }
    }
    return where;
}

void where_free(struct where *where)
{
    if (!where)
        return;
    for (size_t i = 0; i < where->comparisons.count; i++) {
        free(where->comparisons.items[i].text);
        free(where->comparisons.items[i].enumerators);
    }
    free(where->comparisons.items);
    free(where->terms.items);
    free(where);
}

static unsigned order_of(long double left, long double right)
{
    return left < right ? LESS : left > right ? GREATER : left == right ? EQUAL : UNORDERED;
}

static unsigned match_glob(const struct trace *trace, const struct value *value, const char *glob)
{
    struct bytes text = {0};
    value_add_text(&text, trace, value);
    bool matches = glob_matches(glob, (const char *)text.items);
    free(text.items);
    return matches ? EQUAL : UNORDERED;
}

/* A text that reads as a number is ordered as one, but equals only the same text. */
static unsigned compare_text(const struct comparison *comparison, const struct value *value)
{
    long double number;
    int order = strcmp(value->text, comparison->text);
    bool is_ordering = !(comparison->accepts & LESS) != !(comparison->accepts & GREATER);
    if (is_ordering && comparison->is_number)
        return read_number(value->text, &number) ? order_of(number, comparison->number) : UNORDERED;
    return order_of(order ? order : value->is_cut, 0);
}

static unsigned compare(const struct trace *trace, const struct comparison *comparison,
                        const struct value *value)
{
    if (comparison->accepts & GLOB)
        return match_glob(trace, value, comparison->text);
    long double number, other = comparison->number;
    if (!value_number(trace, value, &number))
        return compare_text(comparison, value);
    const struct trace_enumerator *named = comparison->enumerators[value->key];
    if (named)
        value_number(trace, &(struct value){value->key, .bits = named->bits}, &other);
    else if (!comparison->is_number)
        return UNORDERED;
    enum key_type type = trace->keys.items[value->key].type;
    return order_of(number, type == KEY_FLOAT    ? (float)other
                            : type == KEY_DOUBLE ? (double)other
                                                 : other);
}

where_truths where_judge(const struct where *where, struct call_values values, where_truths caller)
{
    where_truths truths = caller;
    for (size_t i = 0; i < where->comparisons.count; i++) {
        const struct comparison *comparison = &where->comparisons.items[i];
        const struct value *value = value_in_slot(where->trace, values, comparison->slot);
        if (!value)
            continue;
        bool holds = compare(where->trace, comparison, value) & comparison->accepts;
        truths = (truths & ~((where_truths)1 << i)) | (where_truths)holds << i;
    }
    return truths;
}

bool where_holds(const struct where *where, where_truths truths)
{
    bool holds = false;
    for (size_t i = 0; i < where->terms.count; i++) {
        const struct term *term = &where->terms.items[i];
        holds |= !(term->needs & ~truths);
        if (term->ends_condition && !holds)
            return false;
        holds &= !term->ends_condition;
    }
    return true;
}

uint64_t where_hash(const struct where *where)
{
    return where ? where->hash : 0;
}
