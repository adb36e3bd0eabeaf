#include "sample/code/descriptors.h"

#include <string.h>
#include <xxhash.h>

static uint64_t name_key(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

/* Folders are left out: a prefix map or a link may spell them in two ways. */
static uint64_t line_key(const char *file, uint32_t line)
{
    return name_key(basename(file)) + line;
}

void descriptors_add(struct descriptors *descriptors, const struct trace_function *function)
{
    uint64_t name = name_key(function->name), line = line_key(function->file, function->line);
    *ARRAY_ADD(descriptors->all) =
        (struct descriptor){*function, (uint32_t)map_get(&descriptors->by_name, name),
                            (uint32_t)map_get(&descriptors->by_line, line)};
    map_put(&descriptors->by_name, name, descriptors->all.count);
    map_put(&descriptors->by_line, line, descriptors->all.count);
}

struct choice {
    uint32_t number;
    unsigned score;
};

static void consider(struct choice *best, const struct descriptors *descriptors,
                     const struct descriptor_query *query, uint32_t number)
{
    const struct trace_function *function = &descriptors->all.items[number - 1].function;
    unsigned score = 1;
    /* A declaration may be in another file, but so may an untraced namesake. */
    if (query->file && strcmp(basename(query->file), basename(function->file)) != 0)
        score = query->distance(query->context, number) != UINT64_MAX;
    else if (query->file)
        score = 2 + 2 * (query->line == function->line) + !strcmp(query->file, function->file);
    if (score > best->score ||
        (score && score == best->score &&
         query->distance(query->context, number) < query->distance(query->context, best->number)))
        *best = (struct choice){number, score};
}

uint32_t descriptors_find(const struct descriptors *descriptors,
                          const struct descriptor_query *query)
{
    const struct descriptor *all = descriptors->all.items;
    struct choice best = {0};
    for (uint32_t at = (uint32_t)map_get(&descriptors->by_name, name_key(query->name)); at;
         at = all[at - 1].next_with_name)
        consider(&best, descriptors, query, at);
    if (best.number || !query->file || !query->identifier)
        return best.number;
    /* GCC gives no mangled name for what has internal linkage, and lambdas are spelled in many
     * ways. */
    size_t length = strcspn(query->identifier, "<");
    for (uint32_t at = (uint32_t)map_get(&descriptors->by_line, line_key(query->file, query->line));
         at; at = all[at - 1].next_with_line) {
        const char *name = all[at - 1].function.name;
        if (memmem(name, strlen(name), query->identifier, length))
            consider(&best, descriptors, query, at);
    }
    return best.number;
}

void descriptors_free(struct descriptors *descriptors)
{
    free(descriptors->all.items);
    map_free(&descriptors->by_name);
    map_free(&descriptors->by_line);
}
