#include "ingest/encoder.h"

#include <assert.h>
#include <string.h>

/* Events waiting in the open blocks of all threads together: 3 bytes each. */
enum { PENDING_EVENTS = 1 << 22, PENDING_EVENTS_EACH = 1 << 12, RING_EVENTS_EACH = 1 << 11 };
/* A block repeats a deeper stack than this only after that many events for each of its frames. */
enum { SHALLOW_FRAMES = 64, EVENTS_FOR_EACH_FRAME = 64 };

struct open_frame *frame_stack_push(struct frame_stack *stack)
{
    if (stack->depth + 2 > stack->capacity)
        stack->frames =
            memory_grow(stack->frames, &stack->capacity, stack->depth + 2, sizeof *stack->frames);
    return &stack->frames[++stack->depth];
}

void encoder_init(struct encoder *encoder, struct encoder_group *group)
{
    *encoder = (struct encoder){.group = group};
    group->encoders++;
}

void encoder_reserve(struct encoder *encoder, size_t more)
{
    size_t needed = encoder->head.events + more;
    if (needed <= encoder->capacity)
        return;
    encoder->capacity = MAX(needed, encoder->capacity * 2);
    encoder->symbols = memory_resize(encoder->symbols, encoder->capacity, sizeof(uint16_t));
    encoder->deltas = memory_resize(encoder->deltas, encoder->capacity, 1);
}

static void append(struct encoder *encoder, unsigned symbol, uint64_t delta)
{
    encoder_reserve(encoder, 1);
    encoder->symbols[encoder->head.events] = (uint16_t)symbol;
    encoder->deltas[encoder->head.events++] = (uint8_t)MIN(delta, DELTA_WIDE);
    if (delta >= DELTA_WIDE)
        bytes_add_number(&encoder->extra, delta);
}

static void add_continued(struct encoder *encoder, const struct open_frame *frame)
{
    bytes_add_number(&encoder->extra, frame->function);
    bytes_add_number(&encoder->extra, frame->call);
    bytes_add_number(&encoder->extra, (uint64_t)frame->piece << 1 | !frame->is_uncounted);
}

/* A ring may let any block go, so each must stand alone there. */
static bool should_chain(const struct encoder *encoder)
{
    size_t depth = encoder->stack.depth;
    return encoder->has_blocks && !writer_is_ring(encoder->group->writer) &&
           depth > SHALLOW_FRAMES && encoder->chained_events < EVENTS_FOR_EACH_FRAME * depth;
}

void encoder_touch(struct encoder *encoder)
{
    if (encoder->head.serial)
        return;
    if (!encoder->written_tick)
        encoder->written_tick = encoder->tick;
    encoder->head = (struct events_head){
        .serial = ++encoder->group->blocks,
        .first_tick = encoder->written_tick,
        .is_chained = should_chain(encoder),
    };
    if (encoder->head.is_chained)
        return;
    encoder->head.resumed = encoder->stack.depth;
    encoder->chained_events = 0;
    for (size_t i = 1; i <= encoder->stack.depth; i++) {
        encoder->stack.frames[i].piece++;
        append(encoder, SYMBOL_CONTINUE, 0);
        add_continued(encoder, &encoder->stack.frames[i]);
    }
}

/* Returns the id of a call that this event would begin. */
static uint64_t add_event(struct encoder *encoder, unsigned symbol)
{
    encoder_touch(encoder);
    append(encoder, symbol, encoder->tick - encoder->written_tick);
    encoder->written_tick = encoder->tick;
    return encoder->head.serial << FORMAT_INDEX_BITS | (encoder->head.events - 1);
}

static uint64_t add_call(struct encoder *encoder, uint32_t function, bool is_leaf)
{
    bool is_wide = function >= SYMBOL_FUNCTION_LIMIT;
    unsigned symbol = is_wide ? SYMBOL_WIDE_ENTER : SYMBOL_FIRST_CALL + 2 * function;
    uint64_t call = add_event(encoder, symbol + is_leaf);
    if (is_wide)
        bytes_add_number(&encoder->extra, function);
    encoder->head.calls++;
    return call;
}

bool encoder_is_guest(const struct encoder *encoder, uint32_t function)
{
    return writer_functions(encoder->group->writer)->functions.items[function].kind ==
           FUNCTION_GUEST;
}

/* It stands still while the thread waits for the recorder. */
static uint64_t own_clock(const struct encoder *encoder)
{
    return encoder->tick - encoder->waited_ticks;
}

struct open_frame *encoder_push_frame(struct encoder *encoder, uint32_t function, uint64_t call)
{
    struct open_frame *frame = frame_stack_push(&encoder->stack);
    *frame = (struct open_frame){.function = function,
                                 .call = call,
                                 .is_guest = encoder_is_guest(encoder, function),
                                 .saves = encoder->guest_saves,
                                 .began = own_clock(encoder)};
    encoder->stack.guests += frame->is_guest;
    return frame;
}

struct open_frame *encoder_enter(struct encoder *encoder, uint32_t function, bool is_counted)
{
    if (encoder->stack.depth >= FORMAT_DEPTH_LIMIT)
        return NULL;
    uint64_t call;
    if (is_counted) {
        call = add_call(encoder, function, false);
    } else {
        call = add_event(encoder, SYMBOL_REENTER);
        bytes_add_number(&encoder->extra, function);
    }
    struct open_frame *frame = encoder_push_frame(encoder, function, call);
    frame->is_uncounted = !is_counted;
    return frame;
}

void encoder_leaf(struct encoder *encoder, uint32_t function)
{
    add_call(encoder, function, true);
}

static void note_suspended(struct encoder *encoder, const struct open_frame *frame)
{
    if (!frame->piece && frame->call >> FORMAT_INDEX_BITS == encoder->head.serial)
        *ARRAY_ADD(encoder->values.suspended) = frame->call % (1 << FORMAT_INDEX_BITS);
}

static void judge(const struct encoder *encoder, const struct open_frame *frame,
                  struct long_call call, uint64_t tick, uint64_t margin_ns)
{
    if (!slow_calls_watches(&encoder->group->slow, frame->function) || encoder->is_copy)
        return;
    call.id = frame->call;
    call.function = frame->function;
    call.tid = (uint32_t)encoder->identity.tid;
    slow_calls_judge(&encoder->group->slow, encoder->group->writer, call,
                     (int64_t)(tick - encoder->waited_ticks - frame->began), margin_ns);
}

void encoder_judge_open_calls(const struct encoder *encoder, uint64_t tick, uint64_t margin_ns)
{
    for (size_t i = 1; i <= encoder->stack.depth; i++)
        judge(encoder, &encoder->stack.frames[i], (struct long_call){.is_open = true}, tick,
              margin_ns);
}

struct open_frame encoder_set_aside(const struct encoder *encoder, struct open_frame frame)
{
    frame.began -= own_clock(encoder);
    return frame;
}

void encoder_close(struct encoder *encoder, size_t index, enum close how)
{
    struct frame_stack *stack = &encoder->stack;
    assert(index >= 1 && index <= stack->depth);
    size_t above = stack->depth - index;
    if (!above && how == CLOSE_RETURNED) {
        add_event(encoder, SYMBOL_EXIT);
    } else {
        add_event(encoder, SYMBOL_CLOSE);
        bytes_add_number(&encoder->extra, how);
        bytes_add_number(&encoder->extra, above);
        if (how == CLOSE_SUSPENDED)
            note_suspended(encoder, &stack->frames[index]);
    }
    if (how != CLOSE_SUSPENDED)
        judge(encoder, &stack->frames[index],
              (struct long_call){.has_returned = how == CLOSE_RETURNED || how == CLOSE_UNWOUND},
              encoder->tick, 0);
    stack->guests -= stack->frames[index].is_guest;
    if (above)
        memmove(&stack->frames[index], &stack->frames[index + 1], above * sizeof *stack->frames);
    stack->depth--;
}

void encoder_suspend(struct encoder *encoder, struct frame_stack *aside)
{
    struct frame_stack *stack = &encoder->stack;
    size_t depth = stack->depth, guests = stack->guests;
    while (stack->depth)
        encoder_close(encoder, stack->depth, CLOSE_SUSPENDED);
    for (size_t i = 1; i <= depth; i++)
        stack->frames[i] = encoder_set_aside(encoder, stack->frames[i]);
    struct frame_stack empty = *aside;
    *aside = (struct frame_stack){stack->frames, depth, stack->capacity, guests};
    *stack = empty;
}

void encoder_suspend_guests(struct encoder *encoder, struct frame_stack *aside)
{
    struct frame_stack *stack = &encoder->stack;
    if (!stack->guests)
        return;
    add_event(encoder, SYMBOL_SUSPEND_GUESTS);
    size_t kept = 0;
    for (size_t i = 1; i <= stack->depth; i++) {
        if (stack->frames[i].is_guest) {
            note_suspended(encoder, &stack->frames[i]);
            *frame_stack_push(aside) = encoder_set_aside(encoder, stack->frames[i]);
        } else {
            stack->frames[++kept] = stack->frames[i];
        }
    }
    aside->guests = stack->guests;
    stack->depth = kept;
    stack->guests = 0;
}

bool encoder_continue(struct encoder *encoder, struct frame_stack *aside)
{
    if (encoder->stack.depth + aside->depth > FORMAT_DEPTH_LIMIT)
        return false;
    for (size_t i = 1; i <= aside->depth; i++) {
        add_event(encoder, SYMBOL_CONTINUE);
        struct open_frame *frame = frame_stack_push(&encoder->stack);
        *frame = aside->frames[i];
        frame->piece++;
        frame->began += own_clock(encoder);
        add_continued(encoder, frame);
    }
    encoder->stack.guests += aside->guests;
    aside->depth = aside->guests = 0;
    return true;
}

void encoder_pass_time(struct encoder *encoder, enum symbol symbol)
{
    if (!encoder->written_tick || encoder->tick == encoder->written_tick)
        return;
    uint64_t ticks = encoder->tick - encoder->written_tick;
    add_event(encoder, symbol);
    if (symbol == SYMBOL_WAITED) {
        encoder->head.waited_ticks += ticks;
        encoder->waited_ticks += ticks;
    }
}

void encoder_off_cpu(struct encoder *encoder, uint64_t ns)
{
    if (!encoder->written_tick || encoder->tick == encoder->written_tick)
        return;
    add_event(encoder, SYMBOL_OFF_CPU);
    bytes_add_number(&encoder->extra, ns);
}

uint32_t encoder_key(struct encoder *encoder, const struct trace_key *key)
{
    return key_table_add(&encoder->group->keys.table, key);
}

void encoder_value(struct encoder *encoder, size_t index, const struct value *value)
{
    assert(index >= 1 && index <= encoder->stack.depth);
    encoder_touch(encoder);
    const struct open_frame *frame = &encoder->stack.frames[index];
    value_writer_add(&encoder->values, frame->call, frame->piece, value);
}

void encoder_counter(struct encoder *encoder, uint32_t key, uint64_t bits)
{
    encoder_touch(encoder);
    value_writer_add_counter(&encoder->values, encoder->tick, key, bits);
}

void encoder_policy(struct encoder *encoder, uint32_t function, enum encoder_policy policy,
                    bool may_hide_callers)
{
    unsigned flags = POLICY_IS_COUNTED | (may_hide_callers ? POLICY_MAY_HIDE_CALLERS : 0);
    writer_policy(encoder->group->writer, encoder->tick, (uint32_t)encoder->identity.pid, function,
                  policy == ENCODER_COUNTED ? flags : 0);
}

void encoder_counts(struct encoder *encoder, const struct trace_count *counts, size_t count,
                    uint64_t from_tick, uint64_t to_tick)
{
    assert(from_tick <= to_tick);
    struct bytes head = {0}, body = {0};
    uint64_t calls = 0;
    for (size_t i = 0; i < count; i++) {
        bytes_add_number(&body, counts[i].function);
        bytes_add_number(&body, counts[i].calls);
        calls += counts[i].calls;
    }
    struct counts_head numbers = {body.count, from_tick, to_tick};
    format_add_identity(&head, &encoder->identity);
    format_add_numbers(&head, &numbers, sizeof numbers);
    struct writer_part part = {body.items, body.count, false};
    writer_block(encoder->group->writer, BLOCK_COUNTS, &head, &part, 1, calls);
    free(head.items);
    free(body.items);
}

static void free_buffers(struct encoder *encoder)
{
    free(encoder->symbols);
    free(encoder->deltas);
    free(encoder->extra.items);
    encoder->symbols = NULL;
    encoder->deltas = NULL;
    encoder->capacity = 0;
    encoder->extra = (struct bytes){0};
}

static size_t block_events(const struct encoder *encoder)
{
    size_t share = MAX(PENDING_EVENTS_EACH, PENDING_EVENTS / encoder->group->encoders);
    size_t most = writer_block_events(encoder->group->writer);
    /* A ring spares each thread's last block, so all of those must be a small part of it. */
    if (writer_is_ring(encoder->group->writer))
        most = MAX(MIN(most, RING_EVENTS_EACH), most / MAX(encoder->group->encoders / 4, 1));
    return MIN(share, most);
}

static void write_values(struct encoder *encoder)
{
    /* Each frame that began in the block took an event, and so did each one above it. */
    const struct frame_stack *stack = &encoder->stack;
    size_t count = encoder->values.rows.count ? MIN(stack->depth, encoder->head.events) : 0;
    uint64_t *open = memory_new(count + 1, sizeof *open);
    for (size_t i = 0; i < count; i++)
        open[i] = stack->frames[stack->depth - i].call;
    struct value_seam seam = {encoder->identity.thread, encoder->identity.process, &encoder->head,
                              open, count};
    value_writer_write(&encoder->values, &encoder->group->keys, encoder->group->writer, &seam);
    free(open);
}

static void write_block(struct encoder *encoder, const struct bytes *open_at_end)
{
    struct events_head *numbers = &encoder->head;
    numbers->ticks = encoder->written_tick - numbers->first_tick;
    numbers->extra_size = encoder->extra.count;
    numbers->hook_cost = encoder->group->hook_cost;
    numbers->guest_cost = encoder->guest_cost;
    struct bytes head = {0};
    format_add_identity(&head, &encoder->identity);
    format_add_numbers(&head, numbers, sizeof *numbers);
    bytes_add(&head, open_at_end->items, open_at_end->count);
    struct writer_part parts[] = {
        {encoder->symbols, numbers->events * sizeof(uint16_t), false},
        {encoder->deltas, numbers->events, true},
        {encoder->extra.items, encoder->extra.count, false},
    };
    writer_thread_block(encoder->group->writer, encoder->identity.thread, BLOCK_EVENTS, &head,
                        parts, COUNT_OF(parts), numbers->calls);
    free(head.items);
    write_values(encoder);
    encoder->has_blocks = true;
    encoder->chained_events += numbers->events - numbers->resumed;
    *numbers = (struct events_head){0};
    encoder->extra.count = 0;
    if (encoder->capacity > 4 * block_events(encoder))
        free_buffers(encoder);
}

void encoder_flush(struct encoder *encoder, bool now)
{
    /* In a ring each block repeats the stack, and must be as long for the work to stay linear. */
    size_t fresh =
        encoder->head.events - encoder->head.resumed + value_writer_load(&encoder->values);
    size_t least = writer_is_ring(encoder->group->writer) ? encoder->stack.depth : 0;
    if (encoder->head.serial && (now || fresh >= MAX(block_events(encoder), least)))
        write_block(encoder, &(struct bytes){0});
}

void encoder_finish_at(struct encoder *encoder, struct encoder_ending ending)
{
    struct bytes open_at_end = {0};
    size_t depth = encoder->stack.depth;
    for (size_t i = 1; i <= depth; i++)
        bytes_add_number(&open_at_end, encoder->stack.frames[i].function);
    if (depth) {
        struct silence_head silence = {ending.tick - encoder->tick, ending.off_cpu_ns,
                                       encoder->is_copy};
        format_add_numbers(&open_at_end, &silence, sizeof silence);
        encoder->tick = ending.tick;
        if (silence.off_cpu_ns)
            encoder_off_cpu(encoder, silence.off_cpu_ns);
    }
    while (encoder->stack.depth)
        encoder_close(encoder, encoder->stack.depth, CLOSE_UNFINISHED);
    if (encoder->head.serial) {
        encoder->head.open_at_end = depth;
        write_block(encoder, &open_at_end);
    }
    free(open_at_end.items);
    free_buffers(encoder);
    free(encoder->stack.frames);
    value_writer_free(&encoder->values);
    encoder->group->encoders--;
    if (!encoder->is_copy)
        writer_end_thread(encoder->group->writer, encoder->identity.thread);
}

void encoder_finish(struct encoder *encoder)
{
    encoder_finish_at(encoder, (struct encoder_ending){.tick = encoder->tick});
}

void encoder_finish_copy(const struct encoder *encoder, struct encoder_ending ending)
{
    assert(!encoder->head.serial);
    struct encoder copy = {
        .group = encoder->group,
        .identity = encoder->identity,
        .stack.guests = encoder->stack.guests,
        .tick = encoder->tick,
        .guest_cost = encoder->guest_cost,
        .written_tick = encoder->written_tick,
        .chained_events = encoder->chained_events,
        .has_blocks = encoder->has_blocks,
        .is_copy = true,
    };
    copy.group->encoders++;
    for (size_t i = 1; i <= encoder->stack.depth; i++)
        *frame_stack_push(&copy.stack) = encoder->stack.frames[i];
    encoder_finish_at(&copy, ending);
}
