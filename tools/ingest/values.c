#include "ingest/values.h"

#include <string.h>

#include "runtime/value_layout.h"

_Static_assert((int)VALUE_ROLES == KEY_ROLES && (int)VALUE_COUNTER == KEY_COUNTER &&
                   (int)VALUE_RESULT == KEY_RESULT && (int)VALUE_TYPES == KEY_TYPES &&
                   (int)VALUE_POINTER == KEY_POINTER,
               "the runtime and the file number them alike");
_Static_assert(ARGUMENTS_KEPT > 3 * (VALUE_TEXT_LIMIT / VALUE_TEXT_BYTES_A_WORD + 1),
               "a text may be interrupted by a signal handler's, and that by another");

#define OF_ANY_FUNCTION UINT32_MAX
#define OF_NO_FRAME (UINT32_MAX - 1) /* a counter */

/* What each value needs to know of its key. Packed, it is a value of `known_keys`. */
struct known_key {
    uint32_t key, function; /* their numbers in the file */
};

static uint64_t known_key_pack(struct known_key known)
{
    return (uint64_t)known.function << 32 | (known.key + 1);
}

static struct known_key known_key_unpack(uint64_t packed)
{
    return (struct known_key){(uint32_t)packed - 1, (uint32_t)(packed >> 32)};
}

bool values_take_key(struct stream *stream, struct scanner *blob)
{
    struct blob_key numbers;
    const uint8_t *bytes = scan_bytes(blob, sizeof numbers);
    if (!bytes)
        return false;
    memcpy(&numbers, bytes, sizeof numbers);
    const char *name = scan_text(blob);
    ARRAY(struct trace_enumerator) enumerators = {0};
    while (blob->at < blob->end && !blob->failed && (bytes = scan_bytes(blob, sizeof(uint64_t)))) {
        struct trace_enumerator *enumerator = ARRAY_ADD(enumerators);
        memcpy(&enumerator->bits, bytes, sizeof enumerator->bits);
        enumerator->name = scan_text(blob);
    }
    struct ingest *ingest = stream->ingest;
    bool is_sound = !blob->failed && numbers.id && numbers.id < EVENT_FUNCTION_LIMIT &&
                    numbers.function < EVENT_FUNCTION_LIMIT && numbers.role < VALUE_ROLES &&
                    numbers.type < VALUE_TYPES && ingest->key_uses.count < FORMAT_KEY_LIMIT &&
                    ingest->group.keys.table.keys.count < FORMAT_KEY_LIMIT;
    if (is_sound) {
        struct trace_key key = {
            name, numbers.role, numbers.type, enumerators.items, enumerators.count, 0};
        struct key_use use = {encoder_key(&stream->encoder, &key), numbers.function};
        uint64_t both = (uint64_t)use.key << 32 | use.function_id;
        if (!map_get(&ingest->key_use_numbers, both)) {
            *ARRAY_ADD(ingest->key_uses) = use;
            map_put(&ingest->key_use_numbers, both, ingest->key_uses.count);
        }
        is_sound = ids_add(&ingest->ids, stream->process->serial, numbers.id,
                           IDS_KEY | (uint32_t)(map_get(&ingest->key_use_numbers, both) - 1));
    }
    free(enumerators.items);
    return is_sound;
}

static enum step find_key(struct stream *stream, uint64_t id, struct known_key *known)
{
    struct map *cache = &stream->process->known_keys;
    uint64_t packed = map_get(cache, id);
    if (packed) {
        *known = known_key_unpack(packed);
        return STEP_DONE;
    }
    const struct ingest *ingest = stream->ingest;
    if (ingest->is_apart)
        return STEP_AWAITS_TURN;
    uint32_t number;
    if (!ids_find_key(&ingest->ids, stream->process->serial, id, &number))
        return stream->may_force ? STEP_NONSENSE : STEP_AWAITS_NAME;
    struct key_use use = ingest->key_uses.items[number];
    bool is_counter = ingest->group.keys.table.keys.items[use.key].role == KEY_COUNTER;
    *known = (struct known_key){use.key, is_counter ? OF_NO_FRAME : OF_ANY_FUNCTION};
    enum step step = use.function_id && !is_counter
                         ? stream_find_function(stream, use.function_id, &known->function)
                         : STEP_DONE;
    if (step == STEP_DONE)
        map_put(cache, id, known_key_pack(*known));
    return step;
}

static void let_batches_take(struct stream *stream, uint32_t id, struct known_key known)
{
    struct ingest_process *process = stream->process;
    if (stream->ingest->is_apart || known.function == OF_NO_FRAME)
        return;
    if (!process->symbols.keys)
        process->symbols.keys = memory_new(BATCH_KEYS, sizeof *process->symbols.keys);
    process->symbols.keys[id % BATCH_KEYS] = (struct batch_key){
        (uint32_t)value_word(id, VALUE_FORM_SIGNED, 0),
        known.function == OF_ANY_FUNCTION ? BATCH_ANY_SYMBOL
                                          : SYMBOL_FIRST_CALL + 2 * known.function,
        known.key};
}

/* The tools' texts end at a zero, so one inside reads as any other unprintable byte does. */
static void take_text(struct stream *stream, size_t length, char *text)
{
    stream->argument_count -= (length + VALUE_TEXT_BYTES_A_WORD - 1) / VALUE_TEXT_BYTES_A_WORD;
    for (unsigned at = stream->argument_count; length; at++) {
        uint64_t bytes = stream->arguments[at % ARGUMENTS_KEPT];
        for (int i = 0; i < VALUE_TEXT_BYTES_A_WORD && length; i++, length--, bytes >>= 8) {
            if ((char)bytes)
                *text++ = (char)bytes;
            else
                text = (char *)memcpy(text, "\\x00", sizeof "\\x00") + strlen("\\x00");
        }
    }
    *text = '\0';
}

/* The index of the frame that has the value, or 0. */
static size_t find_frame(struct stream *stream, uint32_t function)
{
    const struct frame_stack *stack = stream_stack(stream);
    size_t at = stack->depth;
    if (function == OF_ANY_FUNCTION || (at && stack->frames[at].function == function))
        return at;
    bool is_guest = encoder_is_guest(&stream->encoder, function);
    if (!(is_guest ? stack->guests : stack->depth - stack->guests))
        return 0;
    while (stack->frames[at].is_guest != is_guest)
        at--;
    return stack->frames[at].function == function ? at : 0;
}

enum step values_take(struct stream *stream, uint64_t word)
{
    struct known_key known;
    uint32_t id = low_bits(word >> VALUE_KEY_SHIFT, EVENT_FUNCTION_BITS);
    enum step step = find_key(stream, id, &known);
    if (step != STEP_DONE)
        return step;
    let_batches_take(stream, id, known);
    uint32_t payload = word >> VALUE_PAYLOAD_SHIFT;
    struct value value = {known.key, .bits = payload};
    char text[4 * VALUE_TEXT_LIMIT + 1];
    switch (low_bits(word >> VALUE_FORM_SHIFT, 2)) {
    case VALUE_FORM_SIGNED:
        value.bits = (uint64_t)(int32_t)payload;
        break;
    case VALUE_FORM_WIDE:
        value.bits = (uint64_t)payload << 32 |
                     (uint32_t)stream->arguments[--stream->argument_count % ARGUMENTS_KEPT];
        break;
    case VALUE_FORM_TEXT:
        if (payload >> 1 > VALUE_TEXT_LIMIT || known.function == OF_NO_FRAME)
            return STEP_NONSENSE;
        take_text(stream, payload >> 1, text);
        value = (struct value){known.key, payload & 1, .text = text};
        break;
    default:
        break;
    }
    if (known.function == OF_NO_FRAME) {
        encoder_counter(&stream->encoder, value.key, value.bits);
        return STEP_DONE;
    }
    size_t frame = find_frame(stream, known.function);
    if (frame)
        encoder_value(&stream->encoder, frame, &value);
    return STEP_DONE;
}
