#include "analysis/value_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/search.h"

static int compare_enumerators(const void *left, const void *right)
{
    const struct trace_enumerator *a = left, *b = right;
    return (a->bits > b->bits) - (a->bits < b->bits);
}

const char *value_enumerator(const struct trace *trace, const struct value *value)
{
    const struct trace_key *key = &trace->keys.items[value->key];
    struct trace_enumerator wanted = {.bits = value->bits};
    size_t at = search_before(&wanted, key->enumerators, key->enumerator_count, sizeof wanted,
                              compare_enumerators);
    return !value->text && at < key->enumerator_count && key->enumerators[at].bits == value->bits
               ? key->enumerators[at].name
               : NULL;
}

bool value_number(const struct trace *trace, const struct value *value, long double *number)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } as = {value->bits};
    switch (trace->keys.items[value->key].type) {
    case KEY_SIGNED:
        *number = (int64_t)value->bits;
        break;
    case KEY_BOOL:
        *number = value->bits != 0;
        break;
    case KEY_FLOAT:
        *number = as.single;
        break;
    case KEY_DOUBLE:
        *number = as.real;
        break;
    default:
        *number = value->bits;
    }
    return !value->text;
}

bool value_is_literal(const struct trace *trace, const struct value *value)
{
    long double number;
    return value_number(trace, value, &number) && isfinite((double)number) &&
           trace->keys.items[value->key].type != KEY_POINTER && !value_enumerator(trace, value);
}

static void add(struct bytes *to, const char *text)
{
    bytes_add_text(to, text);
    to->count--;
}

/* With no more digits than it takes to read the same number back. */
static void add_real(struct bytes *to, double real, bool is_single)
{
    char text[32] = "nan";
    for (int digits = is_single ? 6 : 15; digits <= 17 && !isnan(real); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (is_single ? strtof(text, NULL) == (float)real : strtod(text, NULL) == real)
            break;
    }
    add(to, text);
}

void value_add_text(struct bytes *to, const struct trace *trace, const struct value *value)
{
    const char *name = value->text ? value->text : value_enumerator(trace, value);
    if (name) {
        add(to, name);
        add(to, value->is_cut ? "..." : "");
        return;
    }
    enum key_type type = trace->keys.items[value->key].type;
    char text[32];
    long double number;
    value_number(trace, value, &number);
    if (type == KEY_FLOAT || type == KEY_DOUBLE) {
        add_real(to, (double)number, type == KEY_FLOAT);
        return;
    }
    if (type == KEY_SIGNED)
        snprintf(text, sizeof text, "%" PRId64, (int64_t)value->bits);
    else if (type == KEY_UNSIGNED)
        snprintf(text, sizeof text, "%" PRIu64, value->bits);
    else if (type == KEY_BOOL)
        snprintf(text, sizeof text, "%s", value->bits ? "true" : "false");
    else
        snprintf(text, sizeof text, value->bits ? "0x%" PRIx64 : "NULL", value->bits);
    add(to, text);
}

void value_add_quoted(struct bytes *to, const struct trace *trace, const struct value *value)
{
    if (!value->text) {
        value_add_text(to, trace, value);
        return;
    }
    add(to, "\"");
    for (const char *at = value->text; *at;) {
        size_t plain = strcspn(at, "\"");
        bytes_add(to, at, plain);
        at += plain;
        if (*at) {
            add(to, "\\\"");
            at++;
        }
    }
    add(to, value->is_cut ? "\"..." : "\"");
}

void values_add_list(struct bytes *to, const struct trace *trace, struct call_values values)
{
    add(to, "");
    for (size_t i = 0; i < values.count; i++) {
        add(to, i ? ", " : "");
        add(to, trace->keys.items[values.items[i].key].name);
        add(to, "=");
        value_add_quoted(to, trace, &values.items[i]);
    }
}

void values_add_call(struct bytes *to, const struct trace *trace, struct call_values values)
{
    add(to, values.count ? "(" : "");
    values_add_list(to, trace, values);
    add(to, values.count ? ")" : "");
    if (values.result) {
        add(to, " = ");
        value_add_quoted(to, trace, values.result);
    }
    add(to, values.wait ? " waited for " : "");
    add(to, values.wait ? values.wait : "");
}
