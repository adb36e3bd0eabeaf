/* The page's data: tables of numbers, stored by column because that compresses best. */
#ifndef FTRACE_VIEW_PACK_H
#define FTRACE_VIEW_PACK_H

#include <stdio.h>

#include "base/bytes.h"
#include "replay/replay.h"

enum { MAX_COLUMNS = 20 };

/* Zero is empty. */
struct pack_table {
    struct bytes columns[MAX_COLUMNS];
    size_t rows;
};

#define PACK_ROW(table, ...)                         \
    do {                                             \
        const uint64_t values_[] = {__VA_ARGS__};    \
        pack_row(table, values_, COUNT_OF(values_)); \
    } while (0)
void pack_row(struct pack_table *table, const uint64_t *values, size_t count);

/* A number that is usually close to `base`, as a small one. */
static inline uint64_t pack_near(uint64_t value, uint64_t base)
{
    return value > base ? (value - base) * 2 - 1 : (base - value) * 2;
}

/* Two columns. */
#define PACK_TIMES(times) (times).wall, pack_near((times).cpu, (times).wall)

/* Adds the number of rows and then the columns to `section`, and frees the table. */
void pack_table(struct bytes *section, struct pack_table *table);
/* Adds the text in its printable form. */
void pack_text(struct bytes *section, const char *text);

/* Replaces the section with its zlib stream. */
void pack_compress(struct bytes *section);
/* Writes the section in base64, as a script element that holds data. */
void pack_write(FILE *out, const char *id, const struct bytes *section);

#endif
