#include "trace/value_writer.h"

enum { KEYS_BODY_BYTES = 1 << 22 };

/* A block in the making. */
struct packer {
    enum values_kind kind;
    struct bytes tags, data;
    uint64_t owner; /* of the last row */
};

static bool has_text(const struct value_row *row)
{
    return (row->tag & 3) == ROW_TEXT || (row->tag & 3) == ROW_CUT_TEXT;
}

static void add_row(struct value_writer *values, struct value_row row, const char *text)
{
    if (text) {
        row.bits = values->texts.count;
        bytes_add_text(&values->texts, text);
    }
    *ARRAY_ADD(values->rows) = row;
}

void value_writer_add(struct value_writer *values, uint64_t call, uint64_t piece,
                      const struct value *value)
{
    struct value_row row = value_writer_row(call, piece, value->key, value->bits);
    if (value->text)
        row.tag |= value->is_cut ? ROW_CUT_TEXT : ROW_TEXT;
    add_row(values, row, value->text);
}

void value_writer_add_counter(struct value_writer *values, uint64_t tick, uint32_t key,
                              uint64_t bits)
{
    *ARRAY_ADD(values->counters) = value_writer_row(tick, 0, key, bits);
}

void value_writer_write_keys(struct key_writer *keys, struct writer *writer)
{
    while (keys->written < keys->table.rows.count) {
        struct bytes head = {0}, body = {0};
        size_t first = keys->written;
        while (keys->written < keys->table.rows.count && body.count < KEYS_BODY_BYTES) {
            const struct bytes *row = &keys->table.rows.items[keys->written++];
            bytes_add(&body, row->items, row->count);
        }
        bytes_add_number(&head, keys->written - first);
        bytes_add_number(&head, body.count);
        writer_block(writer, BLOCK_KEYS, &head,
                     &(struct writer_part){body.items, body.count, false}, 1, 0);
        free(head.items);
        free(body.items);
    }
}

static inline void pack_number(struct bytes *bytes, uint64_t number)
{
    if (number < 0x80 && bytes->count < bytes->capacity)
        bytes->items[bytes->count++] = (uint8_t)number;
    else
        bytes_add_number(bytes, number);
}

static inline void pack(struct packer *packer, const struct value_row *row,
                        const struct bytes *texts)
{
    pack_number(&packer->tags, format_fold_sign(row->owner - packer->owner));
    packer->owner = row->owner;
    pack_number(&packer->tags, row->tag);
    if (packer->kind == VALUES_LASTING)
        pack_number(&packer->tags, row->piece);
    if ((row->tag & 3) == ROW_BITS)
        pack_number(&packer->data, format_fold_sign(row->bits));
    else if (has_text(row))
        bytes_add_text(&packer->data, (const char *)texts->items + row->bits);
}

static void write_packed(struct packer *packer, struct writer *writer,
                         const struct value_seam *seam)
{
    struct values_head numbers = {packer->kind, seam->events->serial, seam->process,
                                  packer->tags.count, packer->data.count};
    struct writer_part parts[] = {{packer->tags.items, packer->tags.count, false},
                                  {packer->data.items, packer->data.count, false}};
    struct bytes head = {0};
    format_add_numbers(&head, &numbers, sizeof numbers);
    if (packer->tags.count)
        writer_thread_block(writer, seam->thread, BLOCK_VALUES, &head, parts, COUNT_OF(parts), 0);
    free(head.items);
    free(packer->tags.items);
    free(packer->data.items);
}

/* By event: whether the call that it began has a piece in some other block, or may have. */
static bool *find_lasting(const struct value_writer *values, const struct value_seam *seam)
{
    uint64_t first_id = seam->events->serial << FORMAT_INDEX_BITS;
    bool *lasts = memory_new(seam->events->events + 1, sizeof *lasts);
    for (size_t i = 0; i < values->suspended.count; i++)
        lasts[values->suspended.items[i]] = true;
    for (size_t i = 0; i < seam->open_count; i++)
        if (seam->open[i] - first_id < seam->events->events)
            lasts[seam->open[i] - first_id] = true;
    return lasts;
}

static void write_calls(const struct value_writer *values, struct writer *writer,
                        const struct value_seam *seam)
{
    enum { PULSE_EVERY_ROWS = 1024 };
    uint64_t first_id = seam->events->serial << FORMAT_INDEX_BITS, events = seam->events->events;
    bool *lasts = find_lasting(values, seam);
    struct packer inner = {.kind = VALUES_INNER}, lasting = {.kind = VALUES_LASTING};
    for (size_t i = 0; i < values->rows.count; i++) {
        const struct value_row *row = &values->rows.items[i];
        if (row->owner - first_id < events && !lasts[row->owner - first_id])
            pack(&inner, row, &values->texts);
        else
            pack(&lasting, row, &values->texts);
        if (i % PULSE_EVERY_ROWS == 0)
            writer_pulse(writer);
    }
    for (size_t i = 0; i < values->suspended.count && inner.tags.count; i++)
        pack(&lasting, &(struct value_row){first_id + values->suspended.items[i], .tag = ROW_EMPTY},
             NULL);
    for (size_t i = 0; i < seam->open_count && inner.tags.count; i++)
        if (seam->open[i] - first_id < events)
            pack(&lasting, &(struct value_row){seam->open[i], .tag = ROW_EMPTY}, NULL);
    write_packed(&inner, writer, seam);
    write_packed(&lasting, writer, seam);
    free(lasts);
}

/* The newest row of each key of each open call, where the oldest was. */
static void repeat_open(struct value_writer *to, const struct value_writer *from,
                        const struct value_seam *seam)
{
    struct map depths = {0}, places = {0};
    ARRAY(const struct value_row *) kept = {0};
    for (size_t i = 0; i < seam->open_count; i++)
        map_put(&depths, seam->open[i], i + 1);
    for (size_t i = 0; i < from->rows.count; i++) {
        const struct value_row *row = &from->rows.items[i];
        uint64_t depth = map_get(&depths, row->owner), name = depth << 32 | row->tag >> 2;
        if (!depth)
            continue;
        if (!map_get(&places, name)) {
            ARRAY_RESERVE(kept, kept.count + 1);
            map_put(&places, name, ++kept.count);
        }
        kept.items[map_get(&places, name) - 1] = row;
    }
    for (size_t i = 0; i < kept.count; i++)
        add_row(to, *kept.items[i],
                has_text(kept.items[i]) ? (const char *)from->texts.items + kept.items[i]->bits
                                        : NULL);
    free(kept.items);
    map_free(&depths);
    map_free(&places);
}

void value_writer_write(struct value_writer *values, struct key_writer *keys, struct writer *writer,
                        const struct value_seam *seam)
{
    value_writer_write_keys(keys, writer);
    if (values->rows.count)
        write_calls(values, writer, seam);
    struct packer counters = {.kind = VALUES_COUNTERS};
    for (size_t i = 0; i < values->counters.count; i++)
        pack(&counters, &values->counters.items[i], NULL);
    write_packed(&counters, writer, seam);

    struct value_writer open = {0};
    if (writer_is_ring(writer) && values->rows.count)
        repeat_open(&open, values, seam);
    /* A thread that has turned quiet gives its memory back. */
    if (values->rows.count + values->counters.count <
        (values->rows.capacity + values->counters.capacity) / 8)
        value_writer_free(values);
    values->rows.count = values->counters.count = values->texts.count = 0;
    values->suspended.count = values->repeated = 0;
    bytes_add(&values->texts, open.texts.items, open.texts.count);
    for (size_t i = 0; i < open.rows.count; i++)
        *ARRAY_ADD(values->rows) = open.rows.items[i];
    values->repeated = value_writer_load(values);
    value_writer_free(&open);
}

void value_writer_free(struct value_writer *values)
{
    free(values->rows.items);
    free(values->counters.items);
    free(values->texts.items);
    free(values->suspended.items);
    *values = (struct value_writer){0};
}
