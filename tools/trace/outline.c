#include <string.h>

#include "trace/store.h"
#include "trace/trace.h"

static const char *keep(struct trace *outline, const char *text)
{
    return function_table_text(&outline->store->table, text);
}

static void add_file(struct trace *outline, const struct trace_file *file)
{
    struct trace_file *copy = ARRAY_ADD(outline->files);
    *ARRAY_ADD(outline->store->files) = (struct stored_file){0};
    *copy = (struct trace_file){
        .path = keep(outline, file->path),
        .host = keep(outline, file->host),
        .platform = "",
        .rank = file->rank,
        .started_unix_ns = file->started_unix_ns,
        .end_ns = file->end_ns - file->start_ns,
        .counts_only = file->counts_only,
        .budget = file->budget,
        .has_samples = file->has_samples,
        .resolution_ns = file->resolution_ns,
        .hook_ns = file->hook_ns,
        .error_ns = file->error_ns,
        .worst_error_ns = file->worst_error_ns,
    };
    for (size_t i = 0; i < file->problems.count; i++)
        *ARRAY_ADD(copy->problems) = keep(outline, file->problems.items[i]);
    for (size_t i = 0; i < file->notes.count; i++)
        *ARRAY_ADD(copy->notes) = keep(outline, file->notes.items[i]);
}

static bool is_same(const struct trace_function *a, const struct trace_function *b)
{
    return a->line == b->line && a->kind == b->kind && strcmp(a->name, b->name) == 0 &&
           strcmp(a->file, b->file) == 0;
}

uint32_t *trace_outline_add(struct trace *outline, const struct trace *part)
{
    struct function_table *table = &outline->store->table;
    add_file(outline, part->files.items);
    outline->calls += part->calls;
    outline->complete &= part->complete;
    uint32_t *indexes = memory_new(part->functions.count, sizeof *indexes);
    for (size_t i = 0, guess = 0; i < part->functions.count; guess = indexes[i++] + 1) {
        const struct trace_function *function = &part->functions.items[i];
        /* Runs of one program list their functions in one order, which saves most of the hashing.
         */
        indexes[i] =
            guess < table->functions.count && is_same(&table->functions.items[guess], function)
                ? (uint32_t)guess
                : function_table_add(table, function);
        struct trace_function *known = &table->functions.items[indexes[i]];
        known->excluded |= function->excluded;
        known->is_demoted |= function->is_demoted;
        known->may_hide_callers |= function->may_hide_callers;
    }
    return indexes;
}
