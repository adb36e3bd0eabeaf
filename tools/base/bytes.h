/* A growable byte buffer, and a bounds-checked reader for what it holds. Numbers are LEB128. */
#ifndef FTRACE_BASE_BYTES_H
#define FTRACE_BASE_BYTES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* Zero is empty; free(bytes.items) releases it. */
struct bytes {
    uint8_t *items;
    size_t count, capacity;
};

void bytes_add(struct bytes *bytes, const void *data, size_t size);
void bytes_add_number(struct bytes *bytes, uint64_t number);
/* Adds the text and its terminator. */
void bytes_add_text(struct bytes *bytes, const char *text);
/* Adds formatted text, and keeps a terminator after `count`, so that `items` is a string. */
__attribute__((format(printf, 2, 3))) void bytes_print(struct bytes *bytes, const char *format,
                                                       ...);

/* A read past the end sets `failed` and yields zero or "", so one check can follow many reads. */
struct scanner {
    const uint8_t *at, *end;
    bool failed;
};

uint64_t scan_number(struct scanner *scanner);
/* Points into the scanned bytes. */
const char *scan_text(struct scanner *scanner);
/* NULL if fewer than `size` bytes remain. */
const uint8_t *scan_bytes(struct scanner *scanner, uint64_t size);

#endif
