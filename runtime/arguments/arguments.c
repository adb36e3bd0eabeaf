#include "arguments.h"

#include <string.h>

#include "capture.h"
#include "keys.h"
#include "loss.h"
#include "recording.h"

/* One for each entry in a module's table of values. Never freed: a thread may be inside one, and a
 * library that is loaded again takes its own back, with their keys. */
struct captures {
    struct captures *next;
    uint64_t identity;
    const struct recording *chosen_for;
    bool *is_kept; /* in that recording, by function */
    struct capture items[];
};

static struct captures *all;

struct table {
    const struct ftrace_value *values;
    size_t count;
};

static struct table table_of(const struct module *module)
{
    const struct ftrace_value *begin = follow(&module->place.values->begin),
                              *end = follow(&module->place.values->end);
    return (struct table){begin, (size_t)(end - begin)};
}

static struct ftrace_value_state *state_of(const struct ftrace_value *value)
{
    return (struct ftrace_value_state *)follow(&value->state);
}

static size_t function_of(const struct module *module, const struct ftrace_value *value)
{
    return (size_t)((const struct ftrace_descriptor *)follow(&value->function) - module->functions);
}

/* With no id. */
static struct key key_of(const struct module *module, const struct ftrace_value *value)
{
    struct key key = {
        .numbers = {.function = module->first_id + (uint32_t)function_of(module, value),
                    .role = value->role == FTRACE_ROLE_RESULT ? VALUE_RESULT : VALUE_PARAMETER,
                    .type = capture_type(value->form, value->size)},
        .name = follow(&value->name),
    };
    if (value->enumerators) {
        const uint32_t *size = follow(&value->enumerators);
        key.enumerators = size + 1;
        key.enumerators_size = *size;
    }
    return key;
}

/* Of all that goes into the keys. */
static uint64_t identity_of(const struct module *module, struct table table)
{
    uint64_t hash = (uint64_t)module->first_id << 32 | table.count;
    for (size_t i = 0; i < table.count; i++) {
        struct key key = key_of(module, &table.values[i]);
        hash = hash_text(hash + ((uint64_t)key.numbers.function << 16 | key.numbers.role << 8 |
                                 key.numbers.type),
                         key.name);
        for (size_t at = 0; at < key.enumerators_size; at++)
            hash = hash * 31 + ((const uint8_t *)key.enumerators)[at];
    }
    return hash;
}

static struct captures *find_captures(uint64_t identity, size_t count, size_t functions)
{
    for (struct captures *old = all; old; old = old->next)
        if (old->identity == identity)
            return old;
    struct captures *captures =
        os_allocate(sizeof *captures + count * sizeof *captures->items + functions);
    if (!captures) {
        loss_add(LOSS_MEMORY);
        return NULL;
    }
    captures->next = all;
    captures->identity = identity;
    captures->is_kept = (bool *)&captures->items[count];
    PUBLISH(all, captures);
    return captures;
}

/* Of the entries that share a state, the first stands for all. */
static void prepare(struct module *module, struct table table)
{
    struct captures *captures =
        find_captures(identity_of(module, table), table.count, module->function_count);
    if (!captures)
        return;
    const struct module_place *place = &module->place;
    captures->chosen_for = NULL;
    for (size_t i = 0; i < table.count; i++) {
        const struct ftrace_value *value = &table.values[i];
        struct capture *capture = &captures->items[i];
        *capture = (struct capture){
            .hook = arch_value_hook,
            .key = capture->key,
            .form = value->form,
            .size = value->size,
            .is_indirect = value->is_indirect,
            .constants = {place->table_start, place->table_end - place->table_start},
        };
        if (!state_of(value)->runtime && value->role <= FTRACE_ROLE_COROUTINE &&
            capture_is_possible(capture))
            state_of(value)->runtime = capture;
    }
    PUBLISH(module->captures, captures);
}

static bool is_chosen_for(const struct module *module, const struct recording *recording)
{
    return module->captures && module->captures->chosen_for == recording;
}

static bool has_coroutines(struct table table)
{
    for (size_t i = 0; i < table.count; i++)
        if (table.values[i].role == FTRACE_ROLE_COROUTINE)
            return true;
    return false;
}

static bool is_wanted(const struct module *module, const struct ftrace_value *value)
{
    return value->role == FTRACE_ROLE_COROUTINE ||
           module->captures->is_kept[function_of(module, value)];
}

void arguments_choose(struct module *module, const struct recording *recording)
{
    const struct sink *sink = recording->sink;
    if (!module->place.values || is_chosen_for(module, recording))
        return;
    struct table table = table_of(module);
    bool keeps_any = sink->keeps_values && sink->keeps_values(recording, NULL);
    if (!keeps_any && !has_coroutines(table))
        return;
    if (!module->captures)
        prepare(module, table);
    struct captures *captures = module->captures;
    for (size_t i = 0, function = SIZE_MAX; captures && i < table.count; i++) {
        const struct ftrace_value *value = &table.values[i];
        struct capture *capture = &captures->items[i];
        if (state_of(value)->runtime != capture)
            continue;
        if (value->role != FTRACE_ROLE_COROUTINE && function != function_of(module, value)) {
            function = function_of(module, value);
            struct catalog_entry entry = module_function(module, function);
            captures->is_kept[function] = keeps_any && sink->keeps_values(recording, &entry);
        }
        if (is_wanted(module, value) && !capture->key) {
            struct key wanted = key_of(module, value);
            const struct key *key = keys_add(&wanted);
            capture->key = key ? key->numbers.id : 0;
        }
        capture_choose_hook(capture, recording);
    }
    if (captures)
        PUBLISH(captures->chosen_for, recording);
}

void arguments_patch(const struct module *module, const struct plan *plan)
{
    if (!module->captures)
        return;
    struct table table = table_of(module);
    bool is_timing = plan->policy == POLICY_TIME && is_chosen_for(module, plan->recording);
    for (size_t i = 0; i < table.count; i++) {
        struct ftrace_value_state *state = state_of(&table.values[i]);
        const struct capture *capture = &module->captures->items[i];
        size_t function = function_of(module, &table.values[i]);
        bool is_on = is_timing && capture->key && is_wanted(module, &table.values[i]) &&
                     plan_limit(plan, module->first_id + (uint32_t)function) == POLICY_TIME;
        if (state->runtime == capture && is_on != (state->hook != NULL))
            PUBLISH(state->hook, is_on ? &capture->hook : NULL);
    }
}

bool arguments_are_kept(const struct recording *recording, uint32_t id)
{
    for (const struct module *module = modules; module; module = module->next)
        if (module_is_traced(module) && id - module->first_id < module->function_count)
            return is_chosen_for(module, recording) &&
                   module->captures->is_kept[id - module->first_id];
    return false;
}
