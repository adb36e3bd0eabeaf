#include "view/pack.h"

#include <zlib.h>

#include "base/text.h"

void pack_row(struct pack_table *table, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes_add_number(&table->columns[i], values[i]);
    table->rows++;
}

void pack_table(struct bytes *section, struct pack_table *table)
{
    bytes_add_number(section, table->rows);
    for (struct bytes *column = table->columns; column < table->columns + MAX_COLUMNS; column++) {
        if (column->count)
            bytes_add(section, column->items, column->count);
        free(column->items);
    }
}

void pack_text(struct bytes *section, const char *text)
{
    char *printable = text_printable(text);
    bytes_add_text(section, printable);
    free(printable);
}

static voidpf allocate(voidpf unused, uInt count, uInt size)
{
    (void)unused;
    return memory_new(count, size);
}

void pack_compress(struct bytes *section)
{
    /* With this allocator and room for the worst case, zlib cannot fail. */
    z_stream stream = {.next_in = section->items, .avail_in = section->count, .zalloc = allocate};
    deflateInit(&stream, 4);
    struct bytes packed = {0};
    ARRAY_RESERVE(packed, deflateBound(&stream, section->count));
    stream.next_out = packed.items;
    stream.avail_out = packed.capacity;
    deflate(&stream, Z_FINISH);
    packed.count = stream.total_out;
    deflateEnd(&stream);
    free(section->items);
    *section = packed;
}

void pack_write(FILE *out, const char *id, const struct bytes *section)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fprintf(out, "<script type=\"application/octet-stream\" id=\"%s\">", id);
    char *text = memory_new(section->count / 3 + 1, 4), *to = text;
    for (size_t at = 0; at < section->count; at += 3) {
        size_t count = MIN(3, section->count - at);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)section->items[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *to++ = (char)(i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    fwrite(text, 1, (size_t)(to - text), out);
    free(text);
    fputs("</script>\n", out);
}
