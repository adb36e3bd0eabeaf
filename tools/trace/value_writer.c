#include "trace/value_writer.h"

#include <string.h>

enum { KEYS_BODY_BYTES = 1 << 22, NUMBER_BYTES = 10 };

/* A block in the making. */
struct packer {
    enum values_kind kind;
    const char *texts;
    uint8_t *tags, *data, *tags_end, *data_end;
    uint64_t owner; /* of the last row */
    uint64_t *bases;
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

static inline uint8_t *pack_number(uint8_t *to, uint64_t number)
{
    for (; __builtin_expect(number >= 0x80, 0); number >>= 7)
        *to++ = (uint8_t)(number | 0x80);
    *to = (uint8_t)number;
    return to + 1;
}

/* With room for the worst case, most of which is never touched. */
static struct packer pack_begin(enum values_kind kind, size_t rows, const struct bytes *texts)
{
    uint8_t *tags = memory_resize(NULL, rows + 1, 3 * NUMBER_BYTES);
    uint8_t *data = memory_resize(NULL, (rows + 1) * NUMBER_BYTES + texts->count, 1);
    return (struct packer){
        kind, texts->items ? (const char *)texts->items : "", tags, data, tags, data,
        0,    memory_new(ROW_BASES, sizeof(uint64_t))};
}

static inline __attribute__((always_inline)) void pack(struct packer *packer, struct value_row row)
{
    packer->tags_end = pack_number(packer->tags_end, format_fold_sign(row.owner - packer->owner));
    packer->owner = row.owner;
    packer->tags_end = pack_number(packer->tags_end, row.tag);
    if (packer->kind == VALUES_LASTING)
        packer->tags_end = pack_number(packer->tags_end, row.piece);
    if (__builtin_expect((row.tag & 3) == ROW_BITS, 1)) {
        uint64_t *base = &packer->bases[(row.tag >> 2) % ROW_BASES], step = row.bits - *base;
        *base = row.bits;
        packer->data_end = format_put_step(packer->data_end, step);
    } else if (has_text(&row)) {
        size_t size = strlen(packer->texts + row.bits) + 1;
        packer->data_end =
            (uint8_t *)memcpy(packer->data_end, packer->texts + row.bits, size) + size;
    }
}

/* Whether a search for repeats would be in vain, as a few probes tell. It is most of the work of
 * compressing numbers that have none. */
static bool is_noise(const uint8_t *data, size_t size)
{
    enum { PROBES = 12, REACH = 4096, MATCH = 8 };
    if (size < 4 * PROBES * REACH / 3)
        return false;
    for (size_t probe = 1; probe <= PROBES; probe++) {
        const uint8_t *wanted = data + (size - MATCH) / PROBES * probe;
        for (const uint8_t *at = wanted - REACH; at < wanted; at++)
            if (memcmp(at, wanted, MATCH) == 0)
                return false;
    }
    return true;
}

/* By value, so that the packer's address is never taken and it can stay in registers. */
static void write_packed(struct packer packer, struct writer *writer, const struct value_seam *seam)
{
    struct values_head numbers = {packer.kind, seam->events->serial, seam->process,
                                  (size_t)(packer.tags_end - packer.tags),
                                  (size_t)(packer.data_end - packer.data)};
    struct writer_part parts[] = {
        {packer.tags, numbers.tags_size, false},
        {packer.data, numbers.data_size, is_noise(packer.data, numbers.data_size)}};
    struct bytes head = {0};
    format_add_numbers(&head, &numbers, sizeof numbers);
    if (numbers.tags_size)
        writer_thread_block(writer, seam->thread, BLOCK_VALUES, &head, parts, COUNT_OF(parts), 0);
    free(head.items);
    free(packer.tags);
    free(packer.data);
    free(packer.bases);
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

/* Moves the other rows to `lasting`, and returns whether any were inner. */
static bool write_inner(const struct value_writer *values, struct writer *writer,
                        const struct value_seam *seam, value_rows *lasting)
{
    enum { PULSE_EVERY_ROWS = 1024 };
    uint64_t first_id = seam->events->serial << FORMAT_INDEX_BITS, events = seam->events->events;
    bool *lasts = find_lasting(values, seam);
    struct packer inner = pack_begin(VALUES_INNER, values->rows.count, &values->texts);
    const struct value_row *row = values->rows.items, *end = row + values->rows.count;
    while (row < end) {
        for (const struct value_row *pause = row + MIN(end - row, PULSE_EVERY_ROWS); row < pause;
             row++) {
            if (__builtin_expect(row->owner - first_id < events && !lasts[row->owner - first_id],
                                 1))
                pack(&inner, *row);
            else
                *ARRAY_ADD(*lasting) = *row;
        }
        writer_pulse(writer);
    }
    free(lasts);
    write_packed(inner, writer, seam);
    return lasting->count < values->rows.count;
}

static void write_rows(enum values_kind kind, const value_rows *rows, const struct bytes *texts,
                       struct writer *writer, const struct value_seam *seam)
{
    if (!rows->count)
        return;
    struct packer packer = pack_begin(kind, rows->count, texts);
    for (size_t i = 0; i < rows->count; i++)
        pack(&packer, rows->items[i]);
    write_packed(packer, writer, seam);
}

static void write_calls(const struct value_writer *values, struct writer *writer,
                        const struct value_seam *seam)
{
    uint64_t first_id = seam->events->serial << FORMAT_INDEX_BITS;
    value_rows lasting = {0};
    if (write_inner(values, writer, seam, &lasting)) {
        for (size_t i = 0; i < values->suspended.count; i++)
            *ARRAY_ADD(lasting) =
                (struct value_row){first_id + values->suspended.items[i], .tag = ROW_EMPTY};
        for (size_t i = 0; i < seam->open_count; i++)
            if (seam->open[i] - first_id < seam->events->events)
                *ARRAY_ADD(lasting) = (struct value_row){seam->open[i], .tag = ROW_EMPTY};
    }
    write_rows(VALUES_LASTING, &lasting, &values->texts, writer, seam);
    free(lasting.items);
}

/* The newest row of each key of each open call, where the oldest was. */
static void repeat_open(struct value_writer *to, const struct value_writer *from,
                        const struct value_seam *seam)
{
    struct map depths = {0}, places = {0};
    ARRAY(const struct value_row *) kept = {0};
    ARRAY_RESERVE(kept, 1);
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
    write_rows(VALUES_COUNTERS, &values->counters, &(struct bytes){0}, writer, seam);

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
