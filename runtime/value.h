/* Logs values, for a thread that event_logger() gave. Fit for light code. */
#ifndef FTRACE_VALUE_H
#define FTRACE_VALUE_H

#include "event.h"
#include "value_layout.h"

static inline void value_log_word(struct thread *thread, uint32_t key, unsigned form,
                                  uint32_t payload)
{
    event_note(thread, NOTE_VALUE, value_word(key, form, payload) >> VALUE_FORM_SHIFT);
}

static inline void value_log_bits(struct thread *thread, uint32_t key, uint64_t bits)
{
    if (bits == (uint64_t)(int32_t)bits) {
        value_log_word(thread, key, VALUE_FORM_SIGNED, (uint32_t)bits);
    } else if (!(bits >> 32)) {
        value_log_word(thread, key, VALUE_FORM_UNSIGNED, (uint32_t)bits);
    } else {
        event_note(thread, NOTE_ARGUMENT, (uint32_t)bits);
        value_log_word(thread, key, VALUE_FORM_WIDE, (uint32_t)(bits >> 32));
    }
}

/* It reads `length` bytes, but no more than VALUE_TEXT_LIMIT. */
static inline void value_log_text(struct thread *thread, uint32_t key, const char *text,
                                  size_t length, bool is_cut)
{
    is_cut |= length > VALUE_TEXT_LIMIT;
    length = length > VALUE_TEXT_LIMIT ? VALUE_TEXT_LIMIT : length;
    for (size_t at = 0; at < length; at += VALUE_TEXT_BYTES_A_WORD) {
        uint64_t bytes = 0;
        if (length - at >= sizeof bytes) { /* the note has no room for the last of them */
            __builtin_memcpy(&bytes, text + at, sizeof bytes);
        } else {
            for (size_t i = at; i < length; i++)
                bytes |= (uint64_t)(unsigned char)text[i] << 8 * (i - at);
        }
        event_note(thread, NOTE_ARGUMENT, bytes);
    }
    value_log_word(thread, key, VALUE_FORM_TEXT, (uint32_t)length << 1 | is_cut);
}

#endif
