#include "trace/writer.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "trace/ring.h"
#include "trace/value_format.h"

enum {
    BLOCK_EVENTS_MOST = 1 << 18,
    BLOCK_EVENTS_LEAST = 1 << 9,
    FUNCTIONS_BODY_BYTES = 1 << 22,
};

struct output {
    FILE *file;
    uint32_t sequence;
    uint64_t bytes;
    _Atomic int failure;
};

/* What one thread needs to make a block. */
struct press {
    struct compressor compressor;
    struct bytes compressed;
};

struct writer {
    pthread_t home;       /* the thread that opened it */
    pthread_mutex_t lock; /* for the functions that other threads may call too */
    struct press press;
    ARRAY(struct press *) spare_presses; /* for those threads */
    bool (*pulse)(void *context);
    void *pulse_context;
    struct output output;
    struct output *snapshot; /* while one is getting its last blocks */
    uint64_t first_tick, first_ns;
    uint64_t tick, ns, calls;
    struct function_table table;
    size_t functions_written;
    struct bytes policies; /* rows that are still to be written */
    size_t policy_count;
    struct map ring_policies; /* by function: the flags that a ring has logged for it */
    ARRAY(const char *) problems, notes;
    struct ring ring;           /* blocks that expire, if its size is not 0 */
    ARRAY(struct block *) kept; /* in a ring: blocks that describe */
    bool has_told_of_drops;
    struct output slice; /* while its file is not NULL */
};

static void put(struct output *output, const void *data, size_t size)
{
    if (output->failure)
        return;
    errno = 0;
    if (fwrite(data, 1, size, output->file) != size)
        output->failure = errno ? errno : EIO;
    else
        output->bytes += size;
}

static void put_file_header(struct output *output)
{
    struct file_header header = {.version = FORMAT_VERSION};
    memcpy(header.magic, FORMAT_MAGIC, sizeof header.magic);
    put(output, &header, sizeof header);
}

static void put_block(struct output *output, const struct block *block)
{
    struct block_header header = block->header;
    header.sequence = output->sequence++;
    header.head_hash = format_head_hash(&header, block->data);
    put(output, &header, sizeof header);
    put(output, block->data, (size_t)header.head_size + header.body_size);
    if (!output->failure && fflush(output->file) != 0)
        output->failure = errno;
}

static struct block *press_block(struct writer *writer, struct press *press, uint32_t type,
                                 const struct bytes *head, const struct writer_part *parts,
                                 size_t count)
{
    struct bytes *body = &press->compressed;
    body->count = 0;
    for (size_t i = 0; i < count; i++)
        if (parts[i].size && !compressor_add(&press->compressor, parts[i], body))
            writer->output.failure = ENOMEM;
    struct block *block = memory_new(1, sizeof *block + head->count + body->count);
    block->header = (struct block_header){
        .body_hash = XXH3_64bits(body->items, body->count),
        .type = type,
        .head_size = (uint32_t)head->count,
        .body_size = (uint32_t)body->count,
        .tick = writer->tick,
        .ns = writer->ns,
    };
    memcpy(block->data, head->items, head->count);
    if (body->count)
        memcpy(block->data + head->count, body->items, body->count);
    return block;
}

/* On the writer's own thread, or under its lock. */
static struct block *make_block(struct writer *writer, uint32_t type, const struct bytes *head,
                                const struct writer_part *parts, size_t count)
{
    return press_block(writer, &writer->press, type, head, parts, count);
}

static void add_to_slice(struct writer *writer, const struct block *block)
{
    if (writer->slice.file && !block->is_of_ring)
        put_block(&writer->slice, block);
}

static void emit(struct writer *writer, struct block *block)
{
    add_to_slice(writer, block);
    if (writer->ring.size) {
        *ARRAY_ADD(writer->kept) = block;
    } else {
        put_block(&writer->output, block);
        free(block);
    }
}

static void emit_new_functions(struct writer *writer)
{
    while (writer->functions_written < writer->table.functions.count) {
        struct bytes head = {0}, body = {0};
        size_t first = writer->functions_written;
        while (writer->functions_written < writer->table.functions.count &&
               body.count < FUNCTIONS_BODY_BYTES) {
            const struct trace_function *function =
                &writer->table.functions.items[writer->functions_written++];
            bytes_add_number(&body, (uint64_t)function->kind << 1 | function->excluded);
            bytes_add_number(&body, function->line);
            bytes_add_text(&body, function->name);
            bytes_add_text(&body, function->short_name);
            bytes_add_text(&body, function->file);
            bytes_add_text(&body, function->module);
        }
        bytes_add_number(&head, writer->functions_written - first);
        bytes_add_number(&head, body.count);
        struct writer_part part = {body.items, body.count, false};
        emit(writer, make_block(writer, BLOCK_FUNCTIONS, &head, &part, 1));
        free(head.items);
        free(body.items);
    }
}

/* Writes what later blocks refer to, or are read in the light of. */
static void emit_descriptions(struct writer *writer)
{
    emit_new_functions(writer);
    if (!writer->policy_count)
        return;
    struct bytes head = {0};
    bytes_add_number(&head, writer->policy_count);
    bytes_add(&head, writer->policies.items, writer->policies.count);
    emit(writer, make_block(writer, BLOCK_POLICIES, &head, NULL, 0));
    free(head.items);
    writer->policy_count = writer->policies.count = 0;
}

static struct block *make_sentence(struct writer *writer, uint32_t type, const char *sentence)
{
    struct bytes head = {0};
    bytes_add_text(&head, sentence);
    struct block *block = make_block(writer, type, &head, NULL, 0);
    free(head.items);
    return block;
}

static void tell_of_drops(struct writer *writer)
{
    if (!writer->ring.has_dropped || writer->has_told_of_drops)
        return;
    writer->has_told_of_drops = true;
    struct block *block =
        make_sentence(writer, BLOCK_PROBLEM, "Only the latest events were kept (--ring).");
    block->is_of_ring = true;
    emit(writer, block);
}

struct writer *writer_open(FILE *file, const struct writer_start *start)
{
    struct writer *writer = memory_new(1, sizeof *writer);
    writer->output.file = file;
    writer->ring.size = start->ring_bytes;
    writer->home = pthread_self();
    pthread_mutex_init(&writer->lock, NULL);
    compressor_init(&writer->press.compressor);
    writer->first_tick = start->tick;
    writer->first_ns = start->ns;
    writer_set_clocks(writer, start->tick, start->ns);
    if (!writer->ring.size)
        put_file_header(&writer->output);

    struct bytes head = {0};
    bytes_add_number(&head, (start->counts_only ? START_COUNTS_ONLY : 0) |
                                (start->regions_only ? START_REGIONS_ONLY : 0) |
                                (start->ring_bytes ? START_RING : 0) |
                                (start->rank.count ? START_RANK : 0));
    bytes_add_number(&head, start->clock);
    bytes_add_number(&head, start->unix_ns);
    bytes_add_text(&head, start->host);
    bytes_add_text(&head, start->platform);
    size_t words = 0;
    while (start->command[words])
        words++;
    bytes_add_number(&head, words);
    for (size_t i = 0; i < words; i++)
        bytes_add_text(&head, start->command[i]);
    bytes_add_number(&head, (uint64_t)(start->budget / START_BUDGET_UNIT + 0.5));
    if (start->rank.count) {
        bytes_add_number(&head, start->rank.number);
        bytes_add_number(&head, start->rank.count);
    }
    emit(writer, make_block(writer, BLOCK_START, &head, NULL, 0));
    free(head.items);
    return writer;
}

static bool is_at_home(const struct writer *writer)
{
    return pthread_equal(pthread_self(), writer->home);
}

static bool pulse_at_home(void *context)
{
    const struct writer *writer = context;
    return !is_at_home(writer) || writer->pulse(writer->pulse_context);
}

void writer_set_pulse(struct writer *writer, bool (*pulse)(void *context), void *context)
{
    writer->pulse = pulse;
    writer->pulse_context = context;
    writer->press.compressor.pulse = pulse_at_home;
    writer->press.compressor.pulse_context = writer;
}

bool writer_pulse(const struct writer *writer)
{
    if (writer->pulse && is_at_home(writer))
        writer->pulse(writer->pulse_context);
    return writer->pulse;
}

void writer_set_clocks(struct writer *writer, uint64_t tick, uint64_t ns)
{
    writer->tick = tick;
    writer->ns = ns;
}

uint64_t writer_tick(const struct writer *writer)
{
    return writer->tick;
}

uint64_t writer_ticks_to_ns(const struct writer *writer, uint64_t ticks)
{
    if (writer->tick <= writer->first_tick || writer->ns <= writer->first_ns)
        return 0;
    double tick_ns =
        (double)(writer->ns - writer->first_ns) / (double)(writer->tick - writer->first_tick);
    return (uint64_t)MIN((double)ticks * tick_ns, 0x1p60);
}

bool writer_is_ring(const struct writer *writer)
{
    return writer->ring.size != 0;
}

void writer_policy(struct writer *writer, uint64_t tick, uint32_t pid, uint32_t function,
                   unsigned flags)
{
    assert(function < writer->table.functions.count);
    /* A ring never lets these go, so it takes only those that say something new of a function. */
    if (writer->ring.size) {
        uint64_t logged = map_get(&writer->ring_policies, function);
        if (!(flags & POLICY_IS_COUNTED) || !(flags & ~logged))
            return;
        map_put(&writer->ring_policies, function, logged | flags);
    }
    uint64_t row[] = {tick, pid, function, flags};
    format_add_numbers(&writer->policies, row, sizeof row);
    writer->policy_count++;
}

uint32_t writer_function(struct writer *writer, const struct trace_function *function)
{
    return function_table_add(&writer->table, function);
}

const struct function_table *writer_functions(const struct writer *writer)
{
    return &writer->table;
}

static bool is_listed(const char *const *list, size_t count, const char *sentence)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i], sentence) == 0)
            return true;
    return false;
}

void writer_problem(struct writer *writer, const char *sentence)
{
    pthread_mutex_lock(&writer->lock);
    if (!is_listed(writer->problems.items, writer->problems.count, sentence)) {
        *ARRAY_ADD(writer->problems) = function_table_text(&writer->table, sentence);
        emit(writer, make_sentence(writer, BLOCK_PROBLEM, sentence));
    }
    pthread_mutex_unlock(&writer->lock);
}

void writer_note(struct writer *writer, const char *sentence)
{
    if (is_listed(writer->notes.items, writer->notes.count, sentence))
        return;
    *ARRAY_ADD(writer->notes) = function_table_text(&writer->table, sentence);
    emit(writer, make_sentence(writer, BLOCK_NOTE, sentence));
}

const char *writer_problem_at(const struct writer *writer, size_t index)
{
    return index < writer->problems.count ? writer->problems.items[index] : NULL;
}

static struct press *take_press(struct writer *writer)
{
    if (is_at_home(writer))
        return &writer->press;
    pthread_mutex_lock(&writer->lock);
    struct press *press = writer->spare_presses.count
                              ? writer->spare_presses.items[--writer->spare_presses.count]
                              : NULL;
    pthread_mutex_unlock(&writer->lock);
    if (!press) {
        press = memory_new(1, sizeof *press);
        compressor_init(&press->compressor);
        press->compressor.pulse = writer->pulse ? pulse_at_home : NULL;
        press->compressor.pulse_context = writer;
    }
    return press;
}

static void place(struct writer *writer, struct block *block, uint64_t owner)
{
    if (writer->snapshot) {
        put_block(writer->snapshot, block);
        free(block);
    } else if (writer->ring.size && block->header.type != BLOCK_KEYS) {
        add_to_slice(writer, block);
        ring_add(&writer->ring, block, owner);
        tell_of_drops(writer);
    } else {
        writer->calls += block->calls;
        emit(writer, block);
    }
}

void writer_thread_block(struct writer *writer, uint64_t thread, uint32_t type,
                         const struct bytes *head, const struct writer_part *parts, size_t count,
                         uint64_t calls)
{
    if (writer->output.failure)
        return;
    struct press *press = take_press(writer);
    struct block *block = press_block(writer, press, type, head, parts, count);
    block->calls = calls;
    pthread_mutex_lock(&writer->lock);
    if (press != &writer->press)
        *ARRAY_ADD(writer->spare_presses) = press;
    emit_descriptions(writer);
    place(writer, block, thread);
    pthread_mutex_unlock(&writer->lock);
}

void writer_block(struct writer *writer, uint32_t type, const struct bytes *head,
                  const struct writer_part *parts, size_t count, uint64_t calls)
{
    writer_thread_block(writer, RING_NO_OWNER, type, head, parts, count, calls);
}

void writer_end_thread(struct writer *writer, uint64_t thread)
{
    ring_end_owner(&writer->ring, thread);
}

/* In a ring it passes for a thread that ended after the process's own, and so outlasts them. */
void writer_ending(struct writer *writer, uint32_t process, struct process_ending ending)
{
    struct ending_head numbers = {process, ending.how, (uint64_t)MAX(ending.status, 0),
                                  (uint64_t)MAX(-ending.status, 0)};
    struct bytes head = {0};
    format_add_numbers(&head, &numbers, sizeof numbers);
    uint64_t owner = ~(uint64_t)process;
    writer_thread_block(writer, owner, BLOCK_ENDING, &head, NULL, 0, 0);
    writer_end_thread(writer, owner);
    free(head.items);
}

void writer_hold_ring(struct writer *writer, bool is_held)
{
    pthread_mutex_lock(&writer->lock);
    ring_hold(&writer->ring, is_held);
    tell_of_drops(writer);
    pthread_mutex_unlock(&writer->lock);
}

size_t writer_block_events(const struct writer *writer)
{
    if (!writer->ring.size)
        return BLOCK_EVENTS_MOST;
    return (size_t)MAX(BLOCK_EVENTS_LEAST, MIN(BLOCK_EVENTS_MOST, writer->ring.size / 8));
}

struct writer_totals writer_totals(const struct writer *writer)
{
    return (struct writer_totals){writer->calls + writer->ring.calls, writer->output.bytes,
                                  writer->ring.has_dropped, writer->output.failure,
                                  writer->ring.bytes};
}

static void put_ring(const struct writer *writer, struct output *output)
{
    put_file_header(output);
    for (size_t i = 0; i < writer->kept.count; i++)
        put_block(output, writer->kept.items[i]);
    for (const struct block *block = writer->ring.first; block; block = block->next)
        put_block(output, block);
}

static void put_end(struct writer *writer, struct output *output, const struct writer_end *end)
{
    struct end_head numbers = {
        .has_exit_status = end->has_exit_status,
        .exit_code = (uint64_t)MAX(end->exit_status, 0),
        .exit_signal = (uint64_t)MAX(-end->exit_status, 0),
        .resolution_ticks = end->resolution_ticks,
        .error_ticks = end->error_ticks,
        .worst_error_ticks = end->worst_error_ticks,
    };
    struct bytes head = {0};
    format_add_numbers(&head, &numbers, sizeof numbers);
    struct block *block = make_block(writer, BLOCK_END, &head, NULL, 0);
    put_block(output, block);
    free(block);
    free(head.items);
}

int writer_snapshot(struct writer *writer, FILE *so_far, FILE *snapshot,
                    const struct writer_end *end)
{
    struct output output = {.file = snapshot, .sequence = writer->output.sequence};
    emit_descriptions(writer);
    if (writer->ring.size) {
        put_ring(writer, &output);
    } else {
        char buffer[1 << 14];
        size_t size = sizeof buffer;
        while (so_far && size == sizeof buffer && output.bytes < writer->output.bytes) {
            size = fread(buffer, 1, sizeof buffer, so_far);
            put(&output, buffer, size);
        }
        if (output.bytes != writer->output.bytes && !output.failure)
            output.failure = EIO;
        output.sequence = writer->output.sequence;
    }
    writer->snapshot = &output;
    if (end->add_last_blocks)
        end->add_last_blocks(end->context);
    writer->snapshot = NULL;
    if (end->note) {
        struct block *block = make_sentence(writer, BLOCK_NOTE, end->note);
        put_block(&output, block);
        free(block);
    }
    put_end(writer, &output, end);
    return writer->output.failure ? writer->output.failure : output.failure;
}

void writer_begin_slice(struct writer *writer, FILE *slice)
{
    assert(writer->ring.size);
    writer->slice = (struct output){.file = slice};
    put_file_header(&writer->slice);
    for (size_t i = 0; i < writer->kept.count; i++)
        add_to_slice(writer, writer->kept.items[i]);
}

int writer_end_slice(struct writer *writer, const struct writer_end *end)
{
    emit_descriptions(writer);
    put_end(writer, &writer->slice, end);
    writer->slice.file = NULL;
    return writer->output.failure ? writer->output.failure : writer->slice.failure;
}

static void free_press(struct press *press)
{
    compressor_free(&press->compressor);
    free(press->compressed.items);
}

struct writer_totals writer_close(struct writer *writer, const struct writer_end *end)
{
    emit_descriptions(writer);
    if (writer->ring.size)
        put_ring(writer, &writer->output);
    put_end(writer, &writer->output, end);
    struct writer_totals totals = writer_totals(writer);
    for (size_t i = 0; i < writer->kept.count; i++)
        free(writer->kept.items[i]);
    free(writer->kept.items);
    ring_free(&writer->ring);
    free_press(&writer->press);
    for (size_t i = 0; i < writer->spare_presses.count; i++) {
        free_press(writer->spare_presses.items[i]);
        free(writer->spare_presses.items[i]);
    }
    free(writer->spare_presses.items);
    pthread_mutex_destroy(&writer->lock);
    function_table_free(&writer->table);
    free(writer->policies.items);
    map_free(&writer->ring_policies);
    free(writer->problems.items);
    free(writer->notes.items);
    free(writer);
    return totals;
}
