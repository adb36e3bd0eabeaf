#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void (*memory_exhausted)(void) = abort;

void *memory_checked(void *block)
{
    if (!block) {
        memory_exhausted();
        __builtin_unreachable();
    }
    return block;
}

void *memory_new(size_t count, size_t size)
{
    return memory_checked(calloc(count ? count : 1, size ? size : 1));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return memory_checked(NULL);
    return memory_checked(realloc(block, total ? total : 1));
}

char *memory_text(const char *text, size_t length)
{
    char *copy = memory_new(length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *memory_format(const char *format, ...)
{
    va_list arguments;
    char *text;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_checked(length < 0 ? NULL : text);
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    size_t larger = MAX(needed, *capacity * 2 + 4);
    /* Zeroing the new room by hand would make all of it resident before it is used. */
    char *grown = memory_new(larger, size);
    if (items)
        memcpy(grown, items, *capacity * size);
    free(items);
    *capacity = larger;
    return grown;
}
