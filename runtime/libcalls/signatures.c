#include "libcalls/signatures.h"

#include <string.h>

#include "arch.h"
#include "arguments/capture.h"
#include "libcalls/known.h"

enum { PARAMETER_LIMIT = 6, VALUES = 1 + PARAMETER_LIMIT, NAME_SIZE = 16 };

/* One function. The result comes first. */
struct observed {
    struct observer observer;
    size_t count;
    struct ftrace_value_state states[VALUES];
    char names[VALUES][NAME_SIZE];
};

static ARCH_LIGHT void give(const struct ftrace_value_state *state, uint64_t word)
{
    if (__atomic_load_n(&state->hook, __ATOMIC_ACQUIRE))
        capture_value(state->runtime, word, 0, (uintptr_t)__builtin_frame_address(0));
}

static ARCH_LIGHT void entered(const struct observer *observer, const uint64_t *arguments)
{
    const struct observed *function = (const struct observed *)observer;
    for (size_t i = 1; i < function->count; i++)
        give(&function->states[i], arguments[i - 1]);
}

static ARCH_LIGHT void returned(const struct observer *observer, uint64_t result)
{
    give(((const struct observed *)observer)->states, result);
}

size_t signatures_size(size_t functions)
{
    return sizeof(struct signatures) +
           functions * (sizeof(struct observed) + VALUES * sizeof(struct ftrace_value));
}

void signatures_begin(struct signatures *signatures, size_t functions)
{
    signatures->next_function = (struct observed *)(signatures + 1);
    signatures->next_value = (struct ftrace_value *)(signatures->next_function + functions);
    point(&signatures->table.begin, signatures->next_value);
    point(&signatures->table.end, signatures->next_value);
}

static enum ftrace_value_form form_of(char type)
{
    return type == 's'          ? FTRACE_FORM_C_STRING
           : type == 'p'        ? FTRACE_FORM_POINTER
           : strchr("il", type) ? FTRACE_FORM_SIGNED
                                : FTRACE_FORM_UNSIGNED;
}

const struct observer *signatures_add(struct signatures *signatures, const char *symbol,
                                      const struct ftrace_descriptor *function)
{
    const char *at = known_signature(symbol);
    if (!at)
        return NULL;
    struct observed *observed = signatures->next_function++;
    observed->observer = (struct observer){entered, returned};
    for (size_t length; *at; at += length + (at[length] == ' ')) {
        length = strcspn(at, " ");
        size_t index = observed->count++;
        if (*at == '-')
            continue;
        memcpy(observed->names[index], index ? at + 2 : "result",
               index ? length - 2 : sizeof "result");
        struct ftrace_value *value = signatures->next_value++;
        point(&value->function, function);
        point(&value->state, &observed->states[index]);
        point(&value->name, observed->names[index]);
        value->role = index ? FTRACE_ROLE_PARAMETER : FTRACE_ROLE_RESULT;
        value->form = (uint8_t)form_of(*at);
        value->size = strchr("iu", *at) ? sizeof(int) : sizeof(long);
    }
    point(&signatures->table.end, signatures->next_value);
    return &observed->observer;
}
