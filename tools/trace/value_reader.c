#include "trace/value_reader.h"

#include "trace/value_index.h"

struct value_reader {
    struct trace *trace;
    const struct value_index *index;
    struct body_reader body;
    uint64_t serial; /* of the events whose inner values these are, or 0 */
    struct value_list inner;
    ARRAY(uint32_t) newest; /* by event: index into `inner` + 1, or 0 */
    ARRAY(uint32_t) used;   /* those events that are not 0 there */
    ARRAY(const struct listed_value *) chain;
    ARRAY(struct value) values;
    uint32_t *places; /* by slot: index into `values`, if that has the slot there */
    struct value result;
};

/* A block that is being read, and its latest row. */
struct unpacker {
    struct trace *trace;
    const struct stored_values *block;
    struct scanner tags, data;
    uint64_t owner;
    struct listed_value row;
    const char *text;
    uint64_t bases[ROW_BASES];
};

static struct unpacker unpack_begin(struct trace *trace, struct body_reader *body,
                                    const struct stored_values *block)
{
    struct unpacker unpacker = {.trace = trace, .block = block};
    if (store_read_body(trace, body, &block->body, block->head.tags_size + block->head.data_size)) {
        const uint8_t *data = body->plain.items + block->head.tags_size;
        unpacker.tags = (struct scanner){body->plain.items, data, false};
        unpacker.data = (struct scanner){data, data + block->head.data_size, false};
    }
    return unpacker;
}

static inline uint64_t unpack_number(struct scanner *scanner)
{
    return scanner->at < scanner->end && *scanner->at < 0x80 ? *scanner->at++
                                                             : scan_number(scanner);
}

static inline bool unpack_row(struct unpacker *unpacker)
{
    const struct stored_values *block = unpacker->block;
    if (unpacker->tags.at == unpacker->tags.end)
        return false;
    unpacker->owner += format_unfold_sign(unpack_number(&unpacker->tags));
    uint64_t tag = unpack_number(&unpacker->tags), form = tag & 3;
    struct listed_value row = {.tag = (uint32_t)form};
    if (block->head.kind == VALUES_LASTING)
        row.piece = (uint32_t)scan_number(&unpacker->tags);
    if (form == ROW_BITS)
        row.bits = unpacker->bases[(tag >> 2) % ROW_BASES] += format_scan_step(&unpacker->data);
    unpacker->text = form == ROW_TEXT || form == ROW_CUT_TEXT ? scan_text(&unpacker->data) : NULL;
    if (unpacker->tags.failed || unpacker->data.failed || tag >> 2 >= block->keys ||
        (block->head.kind == VALUES_INNER &&
         unpacker->owner >> FORMAT_INDEX_BITS != block->head.serial)) {
        store_add_damage(unpacker->trace, block->body.file);
        return false;
    }
    row.tag |= unpacker->trace->store->values->numbers.items[block->first_key + (tag >> 2)] << 2;
    unpacker->row = row;
    return true;
}

static inline struct listed_value keep_row(struct value_list *list, const struct unpacker *unpacker,
                                           size_t older)
{
    struct listed_value row = unpacker->row;
    row.older = older;
    if (unpacker->text) {
        row.bits = list->texts.count;
        bytes_add_text(&list->texts, unpacker->text);
    }
    return row;
}

/* A call that runs for long may set one name without end, so a new value takes the old one's place.
 * `places` leads there from the call's first value and the slot. */
static void add_lasting(struct value_index *index, struct map *firsts, struct map *places,
                        uint64_t call, const struct unpacker *unpacker)
{
    struct value_list *list = &index->lasting;
    uint64_t newest = map_get(&index->newest_lasting, call);
    if (!newest)
        map_put(&index->newest_lasting, call, newest = 1);
    if ((unpacker->row.tag & 3) == ROW_EMPTY)
        return;
    if (newest == 1)
        map_put(firsts, call, list->values.count + 1);
    uint64_t name = map_get(firsts, call) * FORMAT_KEY_LIMIT +
                    index->table.keys.items[unpacker->row.tag >> 2].slot;
    uint64_t place = map_get(places, name);
    if (place) {
        struct listed_value *old = &list->values.items[place - 1];
        if (unpacker->row.piece >= old->piece)
            *old = keep_row(list, unpacker, old->older);
        return;
    }
    *ARRAY_ADD(list->values) = keep_row(list, unpacker, newest - 1);
    map_put(places, name, list->values.count);
    map_put(&index->newest_lasting, call, list->values.count + 1);
}

static void read_lasting(struct trace *trace, struct value_index *index, struct body_reader *body)
{
    struct map firsts = {0}, places = {0};
    for (size_t i = 0; i < index->blocks.count; i++) {
        const struct stored_values *block = &index->blocks.items[i];
        if (block->head.kind != VALUES_LASTING)
            continue;
        uint64_t base = trace->store->files.items[block->body.file].serial_base;
        for (struct unpacker rows = unpack_begin(trace, body, block); unpack_row(&rows);)
            add_lasting(index, &firsts, &places, rows.owner + (base << FORMAT_INDEX_BITS), &rows);
    }
    map_free(&firsts);
    map_free(&places);
    index->has_lasting = true;
}

struct value_reader *value_reader_open(struct trace *trace)
{
    if (!trace->has_values && !trace->has_waits)
        return NULL;
    struct value_index *index = trace->store->values;
    struct value_reader *reader = memory_new(1, sizeof *reader);
    reader->trace = trace;
    reader->index = index;
    reader->places = memory_new(trace->keys.count + 1, sizeof *reader->places);
    pthread_mutex_lock(&index->lock);
    if (!index->has_lasting)
        read_lasting(trace, index, &reader->body);
    pthread_mutex_unlock(&index->lock);
    return reader;
}

static void read_inner(struct value_reader *reader, const struct stored_values *block)
{
    struct value_list *list = &reader->inner;
    list->values.count = list->texts.count = 0;
    while (reader->used.count)
        reader->newest.items[reader->used.items[--reader->used.count]] = 0;
    struct unpacker rows = unpack_begin(reader->trace, &reader->body, block);
    size_t most = (size_t)(rows.tags.end - rows.tags.at) / 2;
    ARRAY_RESERVE(list->values, most);
    ARRAY_RESERVE(reader->used, most);
    while (unpack_row(&rows)) {
        uint32_t event = rows.owner % (1 << FORMAT_INDEX_BITS);
        if ((rows.row.tag & 3) == ROW_EMPTY)
            continue;
        if (event >= reader->newest.capacity)
            ARRAY_RESERVE(reader->newest, event + 1);
        uint32_t *newest = &reader->newest.items[event];
        if (!*newest)
            reader->used.items[reader->used.count++] = event;
        list->values.items[list->values.count++] = keep_row(list, &rows, *newest);
        *newest = (uint32_t)list->values.count;
    }
}

static struct value value_of(const struct value_list *list, const struct listed_value *row)
{
    if ((row->tag & 3) == ROW_BITS)
        return (struct value){row->tag >> 2, .bits = row->bits};
    return (struct value){row->tag >> 2, (row->tag & 3) == ROW_CUT_TEXT,
                          .text = (const char *)list->texts.items + row->bits};
}

static struct call_values gather(struct value_reader *reader, const struct value_list *list,
                                 size_t newest)
{
    const struct trace_key *keys = reader->trace->keys.items;
    size_t length = 0, count = 0;
    for (; newest; newest = list->values.items[newest - 1].older) {
        if (length == reader->chain.capacity)
            ARRAY_RESERVE(reader->chain, length + 1);
        reader->chain.items[length++] = &list->values.items[newest - 1];
    }
    if (length > reader->values.capacity)
        ARRAY_RESERVE(reader->values, length);
    struct value *values = reader->values.items, *result = NULL;
    const char *wait = NULL;
    while (length) {
        struct value value = value_of(list, reader->chain.items[--length]);
        const struct trace_key *key = &keys[value.key];
        uint32_t *place = &reader->places[key->slot];
        if (key->role == KEY_RESULT) {
            *(result = &reader->result) = value;
            continue;
        }
        if (key->role == KEY_WAIT) {
            wait = value.text;
            continue;
        }
        if (*place >= count || keys[values[*place].key].slot != key->slot)
            *place = (uint32_t)count++;
        values[*place] = value;
    }
    return (struct call_values){values, count, result, wait};
}

struct call_values value_reader_get(struct value_reader *reader, uint64_t call)
{
    if (!reader)
        return (struct call_values){0};
    const struct value_index *index = reader->index;
    uint64_t serial = call >> FORMAT_INDEX_BITS, event = call % (1 << FORMAT_INDEX_BITS);
    bool is_read = serial == reader->serial;
    if (is_read && event < reader->newest.capacity && reader->newest.items[event])
        return gather(reader, &reader->inner, reader->newest.items[event]);
    uint64_t lasting = map_get(&index->newest_lasting, call);
    if (lasting)
        return gather(reader, &index->lasting, lasting - 1);
    uint64_t block = is_read ? 0 : map_get(&index->inner, serial);
    if (!block)
        return (struct call_values){0};
    read_inner(reader, &index->blocks.items[block - 1]);
    reader->serial = serial;
    return gather(reader, &reader->inner,
                  event < reader->newest.capacity ? reader->newest.items[event] : 0);
}

struct call_values value_reader_get_lasting(struct value_reader *reader, uint64_t call)
{
    uint64_t lasting = reader ? map_get(&reader->index->newest_lasting, call) : 0;
    return lasting ? gather(reader, &reader->index->lasting, lasting - 1) : (struct call_values){0};
}

void value_reader_close(struct value_reader *reader)
{
    if (!reader)
        return;
    body_reader_free(&reader->body);
    free(reader->inner.values.items);
    free(reader->inner.texts.items);
    free(reader->newest.items);
    free(reader->used.items);
    free(reader->chain.items);
    free(reader->values.items);
    free(reader->places);
    free(reader);
}

void value_visit_counters(struct trace *trace,
                          void (*visit)(void *context, const struct counter_reading *reading),
                          void *context)
{
    const struct value_index *index = trace->store->values;
    struct body_reader body = {0};
    for (size_t i = 0; index && i < index->blocks.count; i++) {
        const struct stored_values *block = &index->blocks.items[i];
        if (block->head.kind != VALUES_COUNTERS)
            continue;
        const struct stored_file *file = &trace->store->files.items[block->body.file];
        for (struct unpacker rows = unpack_begin(trace, &body, block); unpack_row(&rows);) {
            struct counter_reading reading = {trace->files.items[block->body.file].start_ns +
                                                  store_tick_time(file, rows.owner),
                                              (uint32_t)block->head.process,
                                              {rows.row.tag >> 2, .bits = rows.row.bits}};
            if ((rows.row.tag & 3) == ROW_BITS)
                visit(context, &reading);
        }
    }
    body_reader_free(&body);
}
