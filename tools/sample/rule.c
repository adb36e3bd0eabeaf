#include "sample/rule.h"

#include <string.h>

#include "base/memory.h"

void rule_add(struct rule_builder *builder, unsigned atom, uint64_t target, uint64_t number)
{
    if (builder->count < OPERATIONS_LIMIT)
        builder->operations[builder->count] =
            (struct operation){(uint16_t)atom, (uint16_t)MIN(target, UINT16_MAX), (int32_t)number};
    builder->count++;
}

void rule_add_relative(struct rule_builder *builder, unsigned base, unsigned offset, unsigned atom,
                       unsigned target)
{
    rule_add(builder, DW_OP_bregx, base, offset);
    rule_add(builder, atom, target, 0);
}

struct unwind_rule *rule_finish(const struct rule_builder *builder, const struct unwind_rule *head)
{
    if (builder->count > OPERATIONS_LIMIT)
        return NULL;
    size_t size = builder->count * sizeof *builder->operations;
    struct unwind_rule *rule = memory_new(1, sizeof *rule + size);
    *rule = *head;
    rule->count = builder->count;
    memcpy(rule->operations, builder->operations, size);
    return rule;
}
