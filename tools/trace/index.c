#include "trace/index.h"

#include "trace/sample_index.h"
#include "trace/store.h"
#include "trace/value_index.h"

struct indexer {
    struct trace *trace;
    uint32_t file_index;
    struct trace_file *file;
    struct stored_file *stored;
    struct body_reader reader;
    struct map threads, processes; /* by serial: index + 1 */
    struct map count_rows;         /* by thread and function: the row of its `counts` + 1 */
    struct map with_events;        /* by thread: 1 once it has a block */
    struct block_header first, last;
    struct end_head end;
    size_t first_block, first_counts, first_thread;
    uint64_t hiding_from_tick;
    uint32_t unknown_kind;
    struct sample_index samples;
};

static const char *keep(struct indexer *indexer, const char *text)
{
    return function_table_text(&indexer->trace->store->table, text);
}

/* Format 1 has only the first `old_size` bytes of such a struct, and the rest stay zero. */
static void scan_head(const struct indexer *indexer, struct scanner *head, void *numbers,
                      size_t size, size_t old_size)
{
    format_scan_numbers(head, numbers, indexer->file->format_version > 1 ? size : old_size);
}

static bool index_start(struct indexer *indexer, struct scanner *head)
{
    struct trace_file *file = indexer->file;
    uint64_t flags = scan_number(head), clock = scan_number(head);
    file->counts_only = flags & START_COUNTS_ONLY;
    file->regions_only = flags & START_REGIONS_ONLY;
    file->ring = flags & START_RING;
    file->clock = clock < TRACE_CLOCKS ? (enum trace_clock)clock : TRACE_CLOCK_CYCLES;
    file->started_unix_ns = scan_number(head);
    file->host = keep(indexer, scan_text(head));
    file->platform = keep(indexer, scan_text(head));
    for (uint64_t words = scan_number(head); words && !head->failed; words--)
        *ARRAY_ADD(file->command) = keep(indexer, scan_text(head));
    if (file->format_version > 1)
        file->budget = (double)scan_number(head) * START_BUDGET_UNIT;
    if (file->format_version > 1 && (flags & START_RANK)) {
        file->rank.number = (uint32_t)scan_number(head);
        file->rank.count = (uint32_t)scan_number(head);
    }
    return clock < TRACE_CLOCKS;
}

static bool read_body(struct indexer *indexer, const struct stored_body *body, uint64_t size,
                      struct scanner *scanner)
{
    if (!store_read_body(indexer->trace, &indexer->reader, body, size))
        return false;
    const uint8_t *bytes = indexer->reader.plain.items;
    *scanner = (struct scanner){bytes, bytes + size, false};
    return true;
}

static bool index_functions(struct indexer *indexer, struct scanner *head,
                            const struct stored_body *body)
{
    uint64_t count = scan_number(head), size = scan_number(head);
    struct scanner rows;
    if (count > FORMAT_FUNCTION_LIMIT - indexer->stored->functions.count ||
        !read_body(indexer, body, size, &rows))
        return false;
    for (; count; count--) {
        uint64_t kind = scan_number(&rows);
        struct trace_function function = {.line = (uint32_t)scan_number(&rows)};
        function.name = scan_text(&rows);
        function.short_name = scan_text(&rows);
        function.file = scan_text(&rows);
        function.module = scan_text(&rows);
        if (rows.failed || kind >> 1 >= FUNCTION_KINDS)
            return false;
        function.kind = (enum function_kind)(kind >> 1);
        function.excluded = kind & 1;
        *ARRAY_ADD(indexer->stored->functions) =
            function_table_add(&indexer->trace->store->table, &function);
    }
    return true;
}

/* The thread's index. Later blocks have its later names. */
static uint32_t scan_thread(struct indexer *indexer, struct scanner *head)
{
    struct trace *trace = indexer->trace;
    struct thread_identity identity;
    format_scan_identity(head, &identity);
    if (!map_get(&indexer->processes, identity.process)) {
        *ARRAY_ADD(trace->processes) =
            (struct trace_process){.pid = (uint32_t)identity.pid, .file = indexer->file_index};
        map_put(&indexer->processes, identity.process, trace->processes.count);
    }
    if (!map_get(&indexer->threads, identity.thread)) {
        *ARRAY_ADD(trace->threads) = (struct trace_thread){
            .tid = (uint32_t)identity.tid,
            .process = (uint32_t)map_get(&indexer->processes, identity.process) - 1,
        };
        map_put(&indexer->threads, identity.thread, trace->threads.count);
    }
    uint32_t index = (uint32_t)map_get(&indexer->threads, identity.thread) - 1;
    trace->threads.items[index].name = keep(indexer, identity.name);
    /* Only a main thread can rename its process, and the others may still have the old name. */
    struct trace_process *process =
        &trace->processes.items[map_get(&indexer->processes, identity.process) - 1];
    if (!process->name || identity.tid == identity.pid)
        process->name = keep(indexer, identity.process_name);
    return index;
}

static bool index_events(struct indexer *indexer, struct scanner *head,
                         const struct stored_body *body)
{
    struct stored_block block = {.body = *body, .thread = scan_thread(indexer, head)};
    const struct events_head *numbers = &block.head;
    scan_head(indexer, head, &block.head, sizeof block.head,
              offsetof(struct events_head, is_chained));
    if (numbers->is_chained && (numbers->resumed || !map_get(&indexer->with_events, block.thread)))
        return false;
    map_put(&indexer->with_events, block.thread, 1);
    if (head->failed || numbers->serial >= FORMAT_SERIAL_LIMIT ||
        numbers->events > (1 << FORMAT_INDEX_BITS) || numbers->resumed > numbers->events ||
        numbers->calls > numbers->events || numbers->extra_size > FORMAT_BLOCK_BYTES_LIMIT)
        return false;
    struct trace_thread *thread = &indexer->trace->threads.items[block.thread];
    for (uint64_t i = 0; i < numbers->open_at_end; i++) {
        uint32_t function;
        if (!store_scan_function(indexer->stored, head, &function))
            return false;
        *ARRAY_ADD(thread->open_at_end) = function;
    }
    if (numbers->open_at_end && head->at < head->end) {
        struct silence_head silence;
        format_scan_numbers(head, &silence, sizeof silence);
        thread->silent_ns = MIN(silence.ticks, numbers->ticks); /* until convert_times() */
        thread->blocked_ns = silence.off_cpu_ns;
        thread->is_still_open = silence.is_still_open;
    }
    thread->calls += numbers->calls;
    *ARRAY_ADD(indexer->trace->store->blocks) = block;
    return true;
}

static void add_count(void *context, const struct trace_count_span *span)
{
    struct indexer *indexer = context;
    struct trace_thread *thread = &indexer->trace->threads.items[span->thread];
    uint64_t key = (uint64_t)span->thread << 32 | span->count.function;
    uint64_t row = map_get(&indexer->count_rows, key);
    if (!row) {
        *ARRAY_ADD(thread->counts) = (struct trace_count){span->count.function, 0};
        map_put(&indexer->count_rows, key, row = thread->counts.count);
    }
    thread->counts.items[row - 1].calls += span->count.calls;
    thread->calls += span->count.calls;
}

static bool index_counts(struct indexer *indexer, struct scanner *head,
                         const struct stored_body *body)
{
    struct stored_counts counts = {.body = *body, .thread = scan_thread(indexer, head)};
    scan_head(indexer, head, &counts.head, sizeof counts.head,
              offsetof(struct counts_head, from_tick));
    if (head->failed || counts.head.from_tick > counts.head.to_tick)
        return false;
    *ARRAY_ADD(indexer->trace->store->counts) = counts;
    return store_read_counts(indexer->trace, &indexer->reader, &counts, add_count, indexer);
}

/* Until convert_policies(), their times are ticks. */
static bool index_policies(struct indexer *indexer, struct scanner *head)
{
    for (uint64_t rows = scan_number(head); rows; rows--) {
        struct trace_policy policy = {.ns = scan_number(head)};
        policy.pid = (uint32_t)scan_number(head);
        if (!store_scan_function(indexer->stored, head, &policy.function))
            return false;
        uint64_t flags = scan_number(head);
        policy.is_counted = flags & POLICY_IS_COUNTED;
        *ARRAY_ADD(indexer->file->policies) = policy;
        if (!policy.is_counted)
            continue;
        struct trace_function *function =
            &indexer->trace->store->table.functions.items[policy.function];
        function->is_demoted = true;
        if (flags & POLICY_MAY_HIDE_CALLERS) {
            function->may_hide_callers = true;
            indexer->hiding_from_tick = MIN(indexer->hiding_from_tick, policy.ns);
        }
    }
    return true;
}

static void index_ending(struct indexer *indexer, struct scanner *head)
{
    struct ending_head numbers;
    format_scan_numbers(head, &numbers, sizeof numbers);
    uint64_t process = map_get(&indexer->processes, numbers.process);
    int status = numbers.exit_signal ? -(int)(numbers.exit_signal & 0xff)
                                     : (int)(numbers.exit_code & INT32_MAX);
    if (process && numbers.how < ENDED_KINDS)
        indexer->trace->processes.items[process - 1].ending = (struct process_ending){
            (enum ended)numbers.how, numbers.how == ENDED_WITH_STATUS ? status : 0};
}

static bool index_block(struct indexer *indexer, const struct block_header *header,
                        struct scanner *head, const struct stored_body *body)
{
    if ((header->type == BLOCK_START) != (header->sequence == 0))
        return false;
    switch (header->type) {
    case BLOCK_START:
        indexer->first = *header;
        return index_start(indexer, head);
    case BLOCK_FUNCTIONS:
        return index_functions(indexer, head, body);
    case BLOCK_EVENTS:
        return index_events(indexer, head, body);
    case BLOCK_COUNTS:
        return index_counts(indexer, head, body);
    case BLOCK_POLICIES:
        return index_policies(indexer, head);
    case BLOCK_SAMPLES:
        indexer->file->has_samples = true;
        return sample_index_add(&indexer->samples, indexer->trace, head, body);
    case BLOCK_KEYS:
        return value_index_add_keys(indexer->trace, &indexer->reader, head, body);
    case BLOCK_VALUES:
        return value_index_add(indexer->trace, &indexer->processes, head, body);
    case BLOCK_PROBLEM:
        store_add_problem(indexer->trace, indexer->file_index, scan_text(head));
        return true;
    case BLOCK_NOTE:
        *ARRAY_ADD(indexer->file->notes) = keep(indexer, scan_text(head));
        return true;
    case BLOCK_ENDING:
        index_ending(indexer, head);
        return true;
    case BLOCK_END:
        format_scan_numbers(head, &indexer->end, sizeof indexer->end);
        return true;
    default:
        if (indexer->file->format_version == 1)
            return false;
        if (header->type & BLOCK_OPTIONAL)
            return true;
        indexer->unknown_kind = header->type;
        return false;
    }
}

static void index_blocks(struct indexer *indexer, FILE *stream, uint64_t size)
{
    struct bytes head = {0};
    uint64_t offset = sizeof(struct file_header);
    struct block_header header = {0};
    for (uint32_t sequence = 0; header.type != BLOCK_END; sequence++) {
        bool is_cut = fseeko(stream, (off_t)offset, SEEK_SET) != 0 ||
                      fread(&header, sizeof header, 1, stream) != 1;
        struct stored_body body = {offset + sizeof header + header.head_size, header.body_hash,
                                   header.body_size, indexer->file_index};
        offset = body.offset + body.size;
        if (is_cut || offset > size) {
            store_add_problem(indexer->trace, indexer->file_index,
                              "The file ends early: the recorder is still running or was killed, "
                              "the disk filled, or the file was cut.");
            break;
        }
        ARRAY_RESERVE(head, header.head_size);
        struct scanner scanner = {head.items, head.items + header.head_size, false};
        if (fread(head.items, 1, header.head_size, stream) != header.head_size ||
            !format_hashes_match(format_head_hash(&header, head.items), header.head_hash) ||
            header.sequence != sequence || !index_block(indexer, &header, &scanner, &body) ||
            scanner.failed || (header.type == BLOCK_END && offset != size)) {
            store_add_damage(indexer->trace, indexer->file_index);
            break;
        }
        if (header.ns >= indexer->last.ns)
            indexer->last = header;
    }
    free(head.items);
}

/* The two readings furthest apart give the rate. */
static void set_rate(struct indexer *indexer)
{
    const struct block_header *first = &indexer->first, *last = &indexer->last;
    double tick_ns = 1;
    if (last->tick > first->tick && last->ns > first->ns)
        tick_ns = (double)(last->ns - first->ns) / (double)(last->tick - first->tick);
    if (indexer->file->clock == TRACE_CLOCK_MONOTONIC || tick_ns < 1e-3 || tick_ns > 1e4)
        tick_ns = 1;
    indexer->stored->start_tick = first->tick;
    indexer->stored->tick_ns = (uint64_t)(tick_ns * 0x1p32);
    indexer->file->ticks_per_ns = 1 / tick_ns;
    indexer->file->end_ns = MIN(last->ns - first->ns, (uint64_t)1 << 60);
}

static void convert_times(struct indexer *indexer)
{
    struct trace *trace = indexer->trace;
    struct trace_file *file = indexer->file;
    const struct stored_file *stored = indexer->stored;
    double hook_ticks = 0, events = 0;
    for (size_t i = indexer->first_block; i < trace->store->blocks.count; i++) {
        struct stored_block *block = &trace->store->blocks.items[i];
        block->start_ns = store_tick_time(stored, block->head.first_tick);
        block->end_ns = block->start_ns + store_ticks_to_ns(stored, block->head.ticks) + 1;
        file->end_ns = MAX(file->end_ns, block->end_ns);
        trace->threads.items[block->thread].waited_ns +=
            store_ticks_to_ns(stored, block->head.waited_ticks);
        hook_ticks += (double)block->head.hook_cost / 256 * (double)block->head.events;
        events += (double)block->head.events;
    }
    for (size_t i = indexer->first_thread; i < trace->threads.count; i++) {
        struct trace_thread *thread = &trace->threads.items[i];
        thread->silent_ns = store_ticks_to_ns(stored, thread->silent_ns);
        thread->blocked_ns = MIN(thread->blocked_ns, thread->silent_ns);
    }
    const struct end_head *end = &indexer->end;
    file->hook_ns = events > 0 ? hook_ticks / events / file->ticks_per_ns : 0;
    file->resolution_ns = (double)MAX(end->resolution_ticks, 1) / file->ticks_per_ns;
    file->error_ns = store_ticks_to_ns(stored, end->error_ticks);
    file->worst_error_ns = store_ticks_to_ns(stored, end->worst_error_ticks);
    file->has_exit_status = end->has_exit_status;
    file->exit_status = end->exit_signal ? -(int)(end->exit_signal & 0xff) : (int)end->exit_code;
}

static int compare_policies(const void *left, const void *right)
{
    const struct trace_policy *a = left, *b = right;
    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return a->function != b->function ? (a->function < b->function ? -1 : 1)
                                      : a->is_counted - b->is_counted;
}

static void convert_policies(struct indexer *indexer)
{
    struct trace_file *file = indexer->file;
    for (size_t i = 0; i < file->policies.count; i++)
        file->policies.items[i].ns = store_tick_time(indexer->stored, file->policies.items[i].ns);
    if (file->policies.count)
        qsort(file->policies.items, file->policies.count, sizeof *file->policies.items,
              compare_policies);
    file->hiding_from_ns = indexer->hiding_from_tick == UINT64_MAX
                               ? UINT64_MAX
                               : store_tick_time(indexer->stored, indexer->hiding_from_tick);
}

/* Where a cut file has counts and lost their policy, the worst is assumed. */
static void demote_the_counted(struct indexer *indexer)
{
    const struct trace *trace = indexer->trace;
    for (size_t t = indexer->first_thread; t < trace->threads.count; t++) {
        const struct trace_thread *thread = &trace->threads.items[t];
        for (size_t i = 0; i < thread->counts.count; i++) {
            struct trace_function *function =
                &trace->store->table.functions.items[thread->counts.items[i].function];
            if (!function->is_demoted) {
                function->is_demoted = function->may_hide_callers = true;
                indexer->hiding_from_tick = 0;
            }
        }
    }
}

/* A thread that ran only demoted functions has no events, and needs a block to hold its samples. */
static void add_blocks_for_counts(struct indexer *indexer)
{
    struct trace_store *store = indexer->trace->store;
    struct map added = {0}; /* by thread: its block + 1 */
    for (size_t i = indexer->first_counts; i < store->counts.count; i++) {
        const struct stored_counts *counts = &store->counts.items[i];
        if (map_get(&indexer->with_events, counts->thread))
            continue;
        if (!map_get(&added, counts->thread)) {
            *ARRAY_ADD(store->blocks) = (struct stored_block){
                .body.file = indexer->file_index,
                .thread = counts->thread,
                .head.first_tick = counts->head.from_tick,
                .is_empty = true,
            };
            map_put(&added, counts->thread, store->blocks.count);
        }
        struct events_head *head = &store->blocks.items[map_get(&added, counts->thread) - 1].head;
        head->ticks = MAX(counts->head.to_tick, head->first_tick) - head->first_tick;
    }
    map_free(&added);
}

bool index_file(struct trace *trace, uint32_t file, FILE *stream, uint64_t size,
                struct error *error)
{
    struct indexer indexer = {
        .trace = trace,
        .file_index = file,
        .file = &trace->files.items[file],
        .stored = &trace->store->files.items[file],
        .first_block = trace->store->blocks.count,
        .first_counts = trace->store->counts.count,
        .first_thread = trace->threads.count,
        .hiding_from_tick = UINT64_MAX,
    };
    index_blocks(&indexer, stream, size);
    set_rate(&indexer);
    if (!indexer.file->counts_only) {
        demote_the_counted(&indexer);
        add_blocks_for_counts(&indexer);
    }
    sample_index_finish(&indexer.samples, trace, file, indexer.first_block);
    convert_times(&indexer);
    convert_policies(&indexer);
    body_reader_free(&indexer.reader);
    map_free(&indexer.threads);
    map_free(&indexer.processes);
    map_free(&indexer.count_rows);
    map_free(&indexer.with_events);
    return !indexer.unknown_kind ||
           fail(error,
                "%s has a block of kind %u, which is newer than this ftrace and may not be "
                "skipped. Upgrade ftrace.",
                indexer.file->path, indexer.unknown_kind);
}
