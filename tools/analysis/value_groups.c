#include "analysis/value_groups.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/value_text.h"

static bool is_same(const struct value *a, const struct value *b)
{
    if (a->text && b->text)
        return a->is_cut == b->is_cut && strcmp(a->text, b->text) == 0;
    return !a->text && !b->text && a->key == b->key && a->bits == b->bits;
}

uint32_t value_groups_add(struct value_groups *groups, const struct value *value)
{
    if (!value)
        return 0;
    size_t length = value->text ? strlen(value->text) : 0;
    uint64_t hash = value->text
                        ? XXH3_64bits(value->text, length)
                        : (value->bits + ((uint64_t)value->key << 40)) * 0xff51afd7ed558ccdu;
    for (uint64_t found; (found = map_get(&groups->by_hash, hash)); hash++)
        if (is_same(&groups->values.items[found - 1], value))
            return (uint32_t)found;
    struct value *copy = ARRAY_ADD(groups->values);
    *copy = *value;
    copy->text = value->text ? memory_text(value->text, length) : NULL;
    map_put(&groups->by_hash, hash, groups->values.count);
    return (uint32_t)groups->values.count;
}

int value_groups_compare(const struct trace *trace, const struct value *a, const struct value *b)
{
    if (!a || !b)
        return !b - !a;
    if (a->text || b->text)
        return a->text && b->text ? strcmp(a->text, b->text) : !b->text - !a->text;
    long double left, right;
    value_number(trace, a, &left);
    value_number(trace, b, &right);
    if (isunordered(left, right))
        return !!isnan(left) - !!isnan(right);
    return (left > right) - (left < right);
}

void value_groups_free(struct value_groups *groups)
{
    for (size_t i = 0; i < groups->values.count; i++)
        free((void *)groups->values.items[i].text);
    free(groups->values.items);
    map_free(&groups->by_hash);
}
