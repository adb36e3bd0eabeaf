/* Named, typed values in a thread's stream: parameters, results, marks and counters. What a value
 * is called and how it reads is said once, by a *key*. Add, never renumber.
 *
 *   value   payload:32 | key:22 | form:2 | NOTE_VALUE:5 | 100
 *
 * What the payload has no room for comes first, in NOTE_ARGUMENTs. Those are a stack, so a signal
 * handler may log between any two words. A value has no time, and belongs to a frame that is open:
 * parameters follow the entry, and a result comes before the exit. */
#ifndef FTRACE_VALUE_LAYOUT_H
#define FTRACE_VALUE_LAYOUT_H

#define VALUE_FORM_SHIFT 8
#define VALUE_KEY_SHIFT 10
#define VALUE_PAYLOAD_SHIFT 32

#define VALUE_FORM_SIGNED 0   /* the payload, with its sign extended */
#define VALUE_FORM_UNSIGNED 1 /* the payload */
#define VALUE_FORM_WIDE 2     /* the payload is the high half, and an argument has the low */
/* The payload is length << 1 | whether it was cut. Each argument has seven bytes, lowest first. */
#define VALUE_FORM_TEXT 3

#define VALUE_TEXT_LIMIT 1024
#define VALUE_TEXT_BYTES_A_WORD 7

#ifndef __ASSEMBLER__
#include "event_layout.h"

enum value_role {
    VALUE_PARAMETER,
    VALUE_RESULT,
    VALUE_MARK,
    VALUE_COUNTER, /* of the process, at the time of the word before: it needs no frame */
    VALUE_WAIT,    /* what the call was blocked in. The recorder adds these */
    VALUE_ROLES
};

/* How 64 bits read. A value of any key may be a text instead. */
enum value_type {
    VALUE_SIGNED,
    VALUE_UNSIGNED,
    VALUE_BOOL,
    VALUE_FLOAT, /* in the low half */
    VALUE_DOUBLE,
    VALUE_POINTER, /* also the type of a string, whose address stands in if it cannot be read */
    VALUE_TYPES
};

/* BLOB_KEY: this, a name, and then for an enum any number of 64-bit values, each with a name. */
struct blob_key {
    uint32_t id; /* from the same series as functions' */
    /* If not 0, its values go only to a frame of this function, and are dropped if the newest
     * frame of that kind, native or guest, is another's. Else they go to the top frame. */
    uint32_t function;
    uint32_t role, type;
};

static inline uint64_t value_word(uint32_t key, unsigned form, uint32_t payload)
{
    return (uint64_t)payload << VALUE_PAYLOAD_SHIFT | (uint64_t)key << VALUE_KEY_SHIFT |
           form << VALUE_FORM_SHIFT | note_word(NOTE_VALUE, 0);
}

#endif
#endif
