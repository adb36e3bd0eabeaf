/* Writes Protocol Buffers fields. */
#ifndef FTRACE_EXPORT_PROTOBUF_H
#define FTRACE_EXPORT_PROTOBUF_H

#include <string.h>

#include "base/bytes.h"
#include "base/text.h"

static inline void proto_number(struct bytes *message, uint32_t field, uint64_t value)
{
    bytes_add_number(message, field << 3);
    bytes_add_number(message, value);
}

static inline void proto_double(struct bytes *message, uint32_t field, double value)
{
    bytes_add_number(message, field << 3 | 1);
    bytes_add(message, &value, sizeof value);
}

static inline void proto_bytes(struct bytes *message, uint32_t field, const void *data, size_t size)
{
    bytes_add_number(message, field << 3 | 2);
    bytes_add_number(message, size);
    if (size)
        bytes_add(message, data, size);
}

/* In its printable form, since readers refuse text that is not UTF-8. */
static inline void proto_text(struct bytes *message, uint32_t field, const char *text)
{
    char *printable = text_printable(text);
    proto_bytes(message, field, printable, strlen(printable));
    free(printable);
}

/* Adds a message or a packed list, and empties `inner` for the next. */
static inline void proto_nest(struct bytes *message, uint32_t field, struct bytes *inner)
{
    proto_bytes(message, field, inner->items, inner->count);
    inner->count = 0;
}

#endif
