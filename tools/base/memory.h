/* Allocation that cannot fail: when memory runs out, the process ends. */
#ifndef FTRACE_BASE_MEMORY_H
#define FTRACE_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Ends the process, without allocating. It is abort() unless the command sets another. */
extern void (*memory_exhausted)(void);

/* For what a library allocated. */
__attribute__((returns_nonnull)) void *memory_checked(void *block);
/* Zeroed. */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
/* The first `length` bytes of `text`, terminated. */
__attribute__((returns_nonnull)) char *memory_text(const char *text, size_t length);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_format(const char *format, ...);

/* Returns `items` with room for `needed` of them, doubling as it must. New room is zeroed. */
__attribute__((returns_nonnull)) void *memory_grow(void *items, size_t *capacity, size_t needed,
                                                   size_t size);

/* A growable array. Zero is empty; free(array.items) releases it. */
#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define ARRAY_RESERVE(array, needed) \
    ((array).items = memory_grow((array).items, &(array).capacity, needed, sizeof *(array).items))

/* Adds an item and yields its address. */
#define ARRAY_ADD(array) (ARRAY_RESERVE(array, (array).count + 1), &(array).items[(array).count++])

#endif
