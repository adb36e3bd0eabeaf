#include "analysis/value_name.h"

#include <string.h>

#include "analysis/near.h"

uint32_t value_name_find(const struct trace *trace, const char *name, struct error *error)
{
    static const char prefix[] = "args.";
    const char *bare = strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
    struct near near = near_begin(name, true);
    uint32_t slot = NO_SLOT;
    for (const struct trace_key *key = trace->keys.items;
         key < trace->keys.items + trace->keys.count; key++) {
        bool is_result = key->role == KEY_RESULT;
        if (key->role == KEY_COUNTER || key->role == KEY_WAIT)
            continue;
        if (is_result ? strcmp(name, "result") == 0
                      : slot == NO_SLOT && strcmp(key->name, bare) == 0)
            slot = key->slot;
        near_consider(&near, is_result ? "result" : key->name);
    }
    if (slot != NO_SLOT)
        return slot;
    if (trace->counts_only)
        fail(error, "a trace recorded with --mode count has no values, such as '%s'.", name);
    else if (!near.count)
        fail(error,
             "the trace has no values, such as '%s'. Tag calls with ftrace_annotate(), or build "
             "with -fplugin-arg-ftrace-args and record with --args.",
             name);
    else if (!fail(error, "no call has a value named '%s'.", name))
        near_fail(&near, error);
    return NO_SLOT;
}
