#include "trace/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/scratch.h"
#include "base/text.h"
#include "trace/index.h"
#include "trace/sample_reader.h"
#include "trace/store.h"
#include "trace/value_index.h"

static bool add_converted(struct trace *trace, uint32_t index, FILE *from,
                          const struct trace_converter *converter, struct error *error)
{
    struct trace_file *file = &trace->files.items[index];
    FILE *converted = trace->store->files.items[index].converted = scratch_open();
    if (!converted)
        return fail(error, "cannot make a temporary file to read %s: %s.", file->path,
                    strerror(errno));
    if (!converter->convert(from, file->size, converted, file->path, error))
        return false;
    file->format_version = FORMAT_VERSION;
    return index_file(trace, index, converted, (uint64_t)ftello(converted), error);
}

static bool add_stream(struct trace *trace, uint32_t index, FILE *stream,
                       const struct trace_converter *converter, struct error *error)
{
    struct trace_file *file = &trace->files.items[index];
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "%s is not a regular file. Name a file that ftrace record wrote.",
                    file->path);
    file->size = (uint64_t)status.st_size;
    struct file_header header;
    bool has_header = fread(&header, sizeof header, 1, stream) == 1;
    if (has_header && converter && memcmp(header.magic, converter->magic, sizeof header.magic) == 0)
        return add_converted(trace, index, stream, converter, error);
    if (!has_header || memcmp(header.magic, FORMAT_MAGIC, sizeof header.magic) != 0 ||
        !header.version)
        return fail(error, "%s is %s. Make one with ftrace record.", file->path,
                    file->size ? "not an ftrace trace" : "empty, not an ftrace trace");
    if (header.version > FORMAT_VERSION)
        return fail(error,
                    "%s has format version %" PRIu64 ", newer than this ftrace reads (%d). "
                    "Upgrade ftrace.",
                    file->path, header.version, FORMAT_VERSION);
    file->format_version = (uint32_t)header.version;
    return index_file(trace, index, stream, file->size, error);
}

static bool add_file(struct trace *trace, const char *path, const struct trace_converter *converter,
                     struct error *error)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return fail(error, "cannot open %s: %s.", path, strerror(errno));
    *ARRAY_ADD(trace->files) = (struct trace_file){
        .path = function_table_text(&trace->store->table, path), .host = "", .platform = ""};
    *ARRAY_ADD(trace->store->files) = (struct stored_file){0};
    bool added = add_stream(trace, (uint32_t)trace->files.count - 1, stream, converter, error);
    fclose(stream);
    return added;
}

static void place_files(struct trace *trace)
{
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->files.items[i].started_unix_ns)
            earliest = MIN(earliest, trace->files.items[i].started_unix_ns);
    for (size_t i = 0; i < trace->files.count; i++) {
        struct trace_file *file = &trace->files.items[i];
        file->start_ns = MIN(MAX(file->started_unix_ns, earliest) - earliest, (uint64_t)1 << 60);
        file->end_ns += file->start_ns;
        trace->duration_ns = MAX(trace->duration_ns, file->end_ns);
        trace->counts_only |= file->counts_only;
        trace->has_samples |= file->has_samples;
        for (size_t p = 0; p < file->policies.count; p++)
            file->policies.items[p].ns += file->start_ns;
        if (file->hiding_from_ns != UINT64_MAX)
            file->hiding_from_ns += file->start_ns;
    }
}

static void place_blocks(struct trace *trace)
{
    struct trace_store *store = trace->store;
    uint64_t serials = 0;
    for (size_t i = 0; i < store->blocks.count; i++) {
        struct stored_block *block = &store->blocks.items[i];
        struct stored_file *file = &store->files.items[block->body.file];
        if (i == 0 || block->body.file != block[-1].body.file)
            file->serial_base = serials;
        serials = MAX(serials, file->serial_base + block->head.serial);
        block->start_ns += trace->files.items[block->body.file].start_ns;
        block->end_ns += trace->files.items[block->body.file].start_ns;
        struct trace_thread *thread = &trace->threads.items[block->thread];
        if (!thread->end_ns || block->start_ns < thread->start_ns)
            thread->start_ns = block->start_ns;
        thread->end_ns = MAX(thread->end_ns, block->end_ns);
    }
}

static void find_whole_part(struct trace *trace)
{
    struct trace_store *store = trace->store;
    struct trace_file *file = trace->files.items;
    if (trace->files.count != 1 || !file->ring || !file->problems.count || !store->counts.count)
        return;
    uint64_t tick = UINT64_MAX;
    for (size_t i = 0; i < store->counts.count; i++)
        tick = MIN(tick, store->counts.items[i].head.from_tick);
    trace->whole_from_ns = store_tick_time(store->files.items, tick);
    char *note =
        memory_format("The ring's counts begin at %s, and so do the figures, unless --from "
                      "or --to is given.",
                      text_duration((double)trace->whole_from_ns).text);
    *ARRAY_ADD(file->notes) = function_table_text(&store->table, note);
    free(note);
}

struct thread_order {
    struct trace_thread thread;
    uint32_t file, index;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread_order *a = left, *b = right;
    if (a->file != b->file)
        return compare_numbers(a->file, b->file);
    if (a->thread.start_ns != b->thread.start_ns)
        return compare_numbers(a->thread.start_ns, b->thread.start_ns);
    return compare_numbers((uint64_t)a->thread.tid << 32 | a->index,
                           (uint64_t)b->thread.tid << 32 | b->index);
}

static int compare_blocks(const void *left, const void *right)
{
    const struct stored_block *a = left, *b = right;
    if (a->thread != b->thread)
        return compare_numbers(a->thread, b->thread);
    return a->body.offset != b->body.offset ? compare_numbers(a->body.offset, b->body.offset)
                                            : compare_numbers(a->start_ns, b->start_ns);
}

/* A file has threads in the order in which their first blocks filled; people expect that in which
 * they began. */
static void sort_threads(struct trace *trace)
{
    size_t count = trace->threads.count;
    struct thread_order *order = memory_new(count, sizeof *order);
    uint32_t *new_index = memory_new(count, sizeof *new_index);
    for (uint32_t i = 0; i < count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        order[i] = (struct thread_order){*thread, trace->processes.items[thread->process].file, i};
        trace->calls += thread->calls;
    }
    qsort(order, count, sizeof *order, compare_threads);
    for (uint32_t i = 0; i < count; i++) {
        trace->threads.items[i] = order[i].thread;
        new_index[order[i].index] = i;
    }
    struct trace_store *store = trace->store;
    for (size_t i = 0; i < store->blocks.count; i++)
        store->blocks.items[i].thread = new_index[store->blocks.items[i].thread];
    for (size_t i = 0; i < store->counts.count; i++)
        store->counts.items[i].thread = new_index[store->counts.items[i].thread];
    if (store->blocks.count)
        qsort(store->blocks.items, store->blocks.count, sizeof *store->blocks.items,
              compare_blocks);
    free(order);
    free(new_index);
}

struct trace *trace_open(const char *const *paths, size_t count, struct error *error)
{
    return trace_open_with(paths, count, NULL, error);
}

struct trace *trace_outline_begin(void)
{
    struct trace *trace = memory_new(1, sizeof *trace);
    trace->complete = true;
    trace->store = memory_new(1, sizeof *trace->store);
    pthread_mutex_init(&trace->store->lock, NULL);
    return trace;
}

void trace_outline_end(struct trace *trace)
{
    function_table_seal(&trace->store->table);
    trace->functions.items = trace->store->table.functions.items;
    trace->functions.count = trace->store->table.functions.count;
    place_files(trace);
}

struct trace *trace_open_with(const char *const *paths, size_t count,
                              const struct trace_converter *converter, struct error *error)
{
    struct trace *trace = trace_outline_begin();
    for (size_t i = 0; i < count; i++) {
        if (!add_file(trace, paths[i], converter, error)) {
            trace_close(trace);
            return NULL;
        }
    }
    trace_outline_end(trace);
    place_blocks(trace);
    sort_threads(trace);
    find_whole_part(trace);
    value_index_finish(trace);
    return trace;
}

void trace_verify(struct trace *trace)
{
    struct body_reader reader = {0};
    for (size_t i = 0; i < trace->store->blocks.count; i++)
        if (!trace->store->blocks.items[i].is_empty)
            store_check_body(trace, &reader, &trace->store->blocks.items[i].body);
    for (size_t i = 0; i < trace->store->sample_lists.count; i++) {
        const struct sample_list *list = trace->store->sample_lists.items[i];
        for (size_t block = 0; block < list->blocks.count; block++)
            store_check_body(trace, &reader, &list->blocks.items[block].body);
    }
    value_index_verify(trace, &reader);
    body_reader_free(&reader);
}

void trace_visit_counts(struct trace *trace, uint64_t from_ns, uint64_t to_ns,
                        void (*visit)(void *context, const struct trace_count_span *span),
                        void *context)
{
    struct body_reader reader = {0};
    for (size_t i = 0; i < trace->store->counts.count; i++) {
        const struct stored_counts *counts = &trace->store->counts.items[i];
        const struct stored_file *file = &trace->store->files.items[counts->body.file];
        uint64_t start_ns = trace->files.items[counts->body.file].start_ns;
        if (start_ns + store_tick_time(file, counts->head.to_tick) >= from_ns &&
            start_ns + store_tick_time(file, counts->head.from_tick) < to_ns)
            store_read_counts(trace, &reader, counts, visit, context);
    }
    body_reader_free(&reader);
}

void trace_visit_samples(struct trace *trace, const bool *threads, uint64_t from_ns, uint64_t to_ns,
                         void (*visit)(void *context, const struct sample *sample), void *context)
{
    const struct trace_store *store = trace->store;
    struct sample_reader reader = {0};
    for (size_t i = 0; i < store->blocks.count; i++) {
        const struct stored_block *block = &store->blocks.items[i];
        const struct sample_list *list = block->samples;
        if (!list || !threads[block->thread] || (i && block[-1].samples == list))
            continue;
        const struct stored_file *file = &store->files.items[block->body.file];
        uint64_t start_ns = trace->files.items[block->body.file].start_ns;
        for (size_t part = 0; part < list->blocks.count; part++) {
            sample_reader_open(&reader, trace, &list->blocks.items[part]);
            for (struct sample sample; sample_reader_next(&reader, &sample);) {
                uint64_t ns = start_ns + store_tick_time(file, sample.tick);
                if (!sample.is_in_runtime && ns >= from_ns && ns < to_ns)
                    visit(context, &sample);
            }
        }
    }
    sample_reader_free(&reader);
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    struct trace_store *store = trace->store;
    for (size_t i = 0; i < trace->files.count; i++) {
        free(trace->files.items[i].command.items);
        free(trace->files.items[i].problems.items);
        free(trace->files.items[i].notes.items);
        free(trace->files.items[i].policies.items);
        free(store->files.items[i].functions.items);
        if (store->files.items[i].converted)
            fclose(store->files.items[i].converted);
    }
    for (size_t i = 0; i < trace->threads.count; i++) {
        free(trace->threads.items[i].open_at_end.items);
        free(trace->threads.items[i].counts.items);
    }
    for (size_t i = 0; i < store->sample_lists.count; i++) {
        free(store->sample_lists.items[i]->blocks.items);
        free(store->sample_lists.items[i]);
    }
    free(store->sample_lists.items);
    value_index_free(store->values);
    function_table_free(&store->table);
    pthread_mutex_destroy(&store->lock);
    free(store->files.items);
    free(store->blocks.items);
    free(store->counts.items);
    free(store);
    free(trace->files.items);
    free(trace->processes.items);
    free(trace->threads.items);
    free(trace);
}
