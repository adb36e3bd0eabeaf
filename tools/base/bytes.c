#include "base/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
    ARRAY_RESERVE(*bytes, bytes->count + size);
    if (size)
        memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

void bytes_add_number(struct bytes *bytes, uint64_t number)
{
    if (bytes->count + 10 > bytes->capacity)
        ARRAY_RESERVE(*bytes, bytes->count + 10);
    for (; number >= 0x80; number >>= 7)
        bytes->items[bytes->count++] = (uint8_t)(number | 0x80);
    bytes->items[bytes->count++] = (uint8_t)number;
}

void bytes_add_text(struct bytes *bytes, const char *text)
{
    bytes_add(bytes, text, strlen(text) + 1);
}

void bytes_print(struct bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    ARRAY_RESERVE(*bytes, bytes->count + length + 1);
    va_start(arguments, format);
    vsnprintf((char *)bytes->items + bytes->count, length + 1, format, arguments);
    va_end(arguments);
    bytes->count += length;
}

uint64_t scan_number(struct scanner *scanner)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && scanner->at < scanner->end; shift += 7) {
        uint8_t byte = *scanner->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    scanner->failed = true;
    return 0;
}

const char *scan_text(struct scanner *scanner)
{
    const char *text = (const char *)scanner->at;
    size_t left = (size_t)(scanner->end - scanner->at);
    return scan_bytes(scanner, (left ? strnlen(text, left) : 0) + 1) ? text : "";
}

const uint8_t *scan_bytes(struct scanner *scanner, uint64_t size)
{
    if (size > (uint64_t)(scanner->end - scanner->at)) {
        scanner->failed = true;
        return NULL;
    }
    const uint8_t *start = scanner->at;
    scanner->at += size;
    return start;
}
