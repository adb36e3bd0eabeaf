#include "ingest/calls.h"

#include "ingest/problems.h"
#include "ingest/unwind.h"

void calls_take_time(struct stream *stream, uint64_t word)
{
    uint64_t step = low_bits((word >> EVENT_TIME_SHIFT) - stream->clock, EVENT_TIME_BITS);
    stream->clock += step;
    stream->encoder.tick += step;
}

void calls_enter(struct stream *stream, uint32_t function, uint32_t stack_bits, bool is_counted)
{
    struct open_frame *frame = encoder_enter(&stream->encoder, function, is_counted);
    if (!frame) {
        ingest_refuse_depth(stream->ingest);
        return;
    }
    frame->stack = stack_bits;
}

/* A batch would not tell how long a watched function's call took. */
static bool lacks_symbols(const struct stream *stream, uint64_t id, uint32_t function)
{
    const struct ingest_process *process = stream->process;
    size_t entry = (size_t)id << EVENT_FUNCTION_SHIFT | EVENT_ENTER;
    return (entry >= process->symbols.count || !process->symbols.items[entry]) &&
           function < SYMBOL_FUNCTION_LIMIT && stream->revision == process->demotions.revision &&
           !slow_calls_watches(&stream->ingest->group.slow, function);
}

/* Lets batches take the function's calls. The table grows only as far as calls have paid for, so a
 * forked process that does little costs little, however many functions it has. */
static void add_symbols(struct stream *stream, uint64_t id, uint32_t function)
{
    enum { IDS_A_CALL = 256 };
    struct ingest_process *process = stream->process;
    size_t first = (size_t)id << EVENT_FUNCTION_SHIFT;
    if (id > ++process->unbatched_calls * IDS_A_CALL)
        return;
    ARRAY_RESERVE(process->symbols, first + 4);
    process->symbols.count = MAX(process->symbols.count, first + 4);
    uint16_t symbol = (uint16_t)(SYMBOL_FIRST_CALL + 2 * function);
    process->symbols.items[first + EVENT_ENTER] = symbol;
    process->symbols.items[first + EVENT_EXIT] = symbol;
    process->symbols.items[first + EVENT_LEAF] = symbol + 1;
}

/* A call that began while its function was demoted has no frame, and may outlast that. */
static bool ends_untimed_call(struct stream *stream, uint32_t function)
{
    if (!demotions_hold(&stream->process->demotions, function, 0, stream->revision))
        return false;
    const struct frame_stack *stack = stream_stack(stream);
    for (size_t at = stack->depth; at; at--)
        if (stack->frames[at].function == function)
            return false;
    return true;
}

enum step calls_take(struct stream *stream, uint64_t word)
{
    uint64_t id = low_bits(word >> EVENT_FUNCTION_SHIFT, EVENT_FUNCTION_BITS);
    uint32_t function;
    enum step step = stream_find_function(stream, id, &function);
    if (step != STEP_DONE)
        return step;
    bool is_demoted = stream_has_demoted(stream, function);
    if (!is_demoted && lacks_symbols(stream, id, function)) {
        if (stream->ingest->is_apart)
            return STEP_AWAITS_TURN;
        add_symbols(stream, id, function);
    }
    calls_take_time(stream, word);
    if (is_demoted) {
        if ((word & 3) != EVENT_EXIT)
            *ARRAY_ADD(stream->counts) = (struct trace_count){function, 1};
        return STEP_DONE;
    }
    if ((word & 3) == EVENT_ENTER)
        calls_enter(stream, function, (uint32_t)(word >> EVENT_STACK_SHIFT), true);
    else if ((word & 3) == EVENT_LEAF)
        encoder_leaf(&stream->encoder, function);
    else if (!ends_untimed_call(stream, function))
        unwind_exit(stream, function, encoder_is_guest(&stream->encoder, function));
    return STEP_DONE;
}
