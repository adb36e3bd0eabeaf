#include "trace/sample_index.h"

#include "trace/sample.h"

struct span {
    uint64_t from, to; /* ticks */
};

struct sampled_thread {
    struct thread_identity identity;
    uint64_t process_start_tick;
    struct span life;
    struct sample_list *list;
};

/* What is known of each thread in the trace, by index. */
struct traced_thread {
    struct span span;
    size_t last_block;
    bool begins_in_calls;   /* its earlier events left the ring */
    uint32_t next_with_ids; /* index + 1 */
    uint32_t next_with_pid; /* likewise */
    const struct sample_list *list;
};

struct matcher {
    struct trace *trace;
    uint32_t file;
    struct traced_thread *traced;
    struct map by_ids, by_pid; /* the first traced thread of a chain: index + 1 */
    struct map process_ends;   /* by sampled process: the last tick at which it was alive, + 1 */
    struct map processes;      /* by sampled process: index + 1 */
};

bool sample_index_add(struct sample_index *index, struct trace *trace, struct scanner *head,
                      const struct stored_body *body)
{
    struct thread_identity identity;
    struct sample_block block = {.body = *body};
    format_scan_identity(head, &identity);
    format_scan_numbers(head, &block.head, sizeof block.head);
    const struct samples_head *numbers = &block.head;
    if (head->failed || numbers->size > SAMPLE_BODY_LIMIT ||
        numbers->period_ns > SAMPLE_WEIGHT_LIMIT || numbers->first_tick > numbers->last_tick ||
        numbers->last_tick > numbers->alive_tick || numbers->alive_tick >> 63)
        return false;
    if (!map_get(&index->by_serial, identity.thread)) {
        struct sample_list *list = memory_new(1, sizeof *list);
        *ARRAY_ADD(trace->store->sample_lists) = list;
        *ARRAY_ADD(index->threads) = (struct sampled_thread){
            .process_start_tick = numbers->process_start_tick,
            .life.from = numbers->start_tick,
            .list = list,
        };
        map_put(&index->by_serial, identity.thread, index->threads.count);
    }
    struct sampled_thread *thread =
        &index->threads.items[map_get(&index->by_serial, identity.thread) - 1];
    identity.process_name = function_table_text(&trace->store->table, identity.process_name);
    identity.name = function_table_text(&trace->store->table, identity.name);
    thread->identity = identity;
    thread->life.to = MAX(thread->life.to, numbers->alive_tick);
    if (numbers->size)
        *ARRAY_ADD(thread->list->blocks) = block;
    return true;
}

static uint64_t ids_key(uint64_t pid, uint64_t tid)
{
    return pid << 32 | (uint32_t)tid;
}

static void survey_traced(struct matcher *matcher, size_t first_block)
{
    const struct trace *trace = matcher->trace;
    for (size_t i = first_block; i < trace->store->blocks.count; i++) {
        const struct stored_block *block = &trace->store->blocks.items[i];
        const struct trace_thread *thread = &trace->threads.items[block->thread];
        struct traced_thread *traced = &matcher->traced[block->thread];
        if (!traced->span.to) {
            uint32_t pid = trace->processes.items[thread->process].pid;
            uint64_t key = ids_key(pid, thread->tid);
            traced->span.from = block->head.first_tick;
            traced->begins_in_calls = block->head.resumed;
            traced->next_with_ids = (uint32_t)map_get(&matcher->by_ids, key);
            traced->next_with_pid = (uint32_t)map_get(&matcher->by_pid, pid);
            map_put(&matcher->by_ids, key, block->thread + 1);
            map_put(&matcher->by_pid, pid, block->thread + 1);
        }
        traced->last_block = i;
        traced->span.to = MAX(MAX(traced->span.to, 1), block->head.first_tick + block->head.ticks);
    }
}

static bool overlaps(struct span a, struct span b)
{
    return a.from <= b.to && b.from <= a.to;
}

static uint32_t find_process(struct matcher *matcher, const struct sampled_thread *sampled)
{
    struct trace *trace = matcher->trace;
    const struct thread_identity *identity = &sampled->identity;
    uint64_t found = map_get(&matcher->processes, identity->process);
    struct span life = {sampled->process_start_tick,
                        map_get(&matcher->process_ends, identity->process) - 1};
    for (uint64_t at = map_get(&matcher->by_pid, identity->pid); at && !found;
         at = matcher->traced[at - 1].next_with_pid)
        if (overlaps(matcher->traced[at - 1].span, life))
            found = trace->threads.items[at - 1].process + 1;
    if (!found) {
        *ARRAY_ADD(trace->processes) = (struct trace_process){
            .name = identity->process_name, .pid = (uint32_t)identity->pid, .file = matcher->file};
        found = trace->processes.count;
    }
    map_put(&matcher->processes, identity->process, found);
    return (uint32_t)found - 1;
}

/* Its offset of 0 sorts it before the thread's other blocks. */
static void add_empty_block(struct matcher *matcher, uint32_t thread, struct span span)
{
    if (span.from < span.to)
        *ARRAY_ADD(matcher->trace->store->blocks) = (struct stored_block){
            .body.file = matcher->file,
            .thread = thread,
            .head = {.first_tick = span.from, .ticks = span.to - span.from},
            .late_ticks = span.to - span.from,
            .is_empty = true,
        };
}

static void place_thread(struct matcher *matcher, const struct sampled_thread *sampled)
{
    struct trace *trace = matcher->trace;
    const struct thread_identity *identity = &sampled->identity;
    const struct sample_list *list = sampled->list;
    const struct samples_head *last = &list->blocks.items[list->blocks.count - 1].head;
    double period = (double)last->period_ns * trace->files.items[matcher->file].ticks_per_ns;
    struct span span = {list->blocks.items[0].head.first_tick, last->last_tick + (uint64_t)period};

    uint64_t at = map_get(&matcher->by_ids, ids_key(identity->pid, identity->tid));
    while (at &&
           (matcher->traced[at - 1].list || !overlaps(matcher->traced[at - 1].span, sampled->life)))
        at = matcher->traced[at - 1].next_with_ids;
    if (at) {
        const struct traced_thread *traced = &matcher->traced[at - 1];
        if (!traced->begins_in_calls)
            add_empty_block(matcher, at - 1, (struct span){span.from, traced->span.from});
        if (last->last_tick > traced->span.to) {
            struct stored_block *block = &trace->store->blocks.items[traced->last_block];
            block->late_ticks = span.to - traced->span.to;
            block->head.ticks += block->late_ticks;
        }
    } else {
        uint32_t process = find_process(matcher, sampled);
        *ARRAY_ADD(trace->threads) = (struct trace_thread){
            .name = identity->name, .tid = (uint32_t)identity->tid, .process = process};
        at = trace->threads.count;
        add_empty_block(matcher, at - 1, span);
    }
    matcher->traced[at - 1].list = list;
}

void sample_index_finish(struct sample_index *index, struct trace *trace, uint32_t file,
                         size_t first_block)
{
    if (!index->threads.count)
        return;
    struct matcher matcher = {
        .trace = trace,
        .file = file,
        .traced = memory_new(trace->threads.count + index->threads.count, sizeof *matcher.traced),
    };
    survey_traced(&matcher, first_block);
    for (size_t i = 0; i < index->threads.count; i++) {
        const struct sampled_thread *thread = &index->threads.items[i];
        uint64_t known = map_get(&matcher.process_ends, thread->identity.process);
        map_put(&matcher.process_ends, thread->identity.process, MAX(known, thread->life.to + 1));
    }
    for (size_t i = 0; i < index->threads.count; i++)
        if (index->threads.items[i].list->blocks.count)
            place_thread(&matcher, &index->threads.items[i]);
    for (size_t i = first_block; i < trace->store->blocks.count; i++) {
        struct stored_block *block = &trace->store->blocks.items[i];
        block->samples = matcher.traced[block->thread].list;
    }
    free(matcher.traced);
    map_free(&matcher.by_ids);
    map_free(&matcher.by_pid);
    map_free(&matcher.process_ends);
    map_free(&matcher.processes);
    free(index->threads.items);
    map_free(&index->by_serial);
}
