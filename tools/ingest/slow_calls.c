#include "ingest/slow_calls.h"

void slow_calls_learn(struct slow_calls *slow, const struct writer *writer)
{
    const struct function_table *table = writer_functions(writer);
    for (size_t i = slow->limits_ns.count; slow->limit_ns && i < table->functions.count; i++)
        *ARRAY_ADD(slow->limits_ns) = slow->limit_ns(slow->context, &table->functions.items[i]);
}

void slow_calls_judge(const struct slow_calls *slow, const struct writer *writer,
                      struct long_call call, int64_t ticks, uint64_t margin_ns)
{
    call.ns = writer_ticks_to_ns(writer, (uint64_t)MAX(ticks, 0));
    call.limit_ns = slow->limits_ns.items[call.function];
    if (call.ns > call.limit_ns && call.ns - call.limit_ns > margin_ns)
        slow->found(slow->context, &call);
}
