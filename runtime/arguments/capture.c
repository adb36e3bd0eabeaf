/* This file is compiled without vector registers, and calls nothing outside the runtime. */
#include "capture.h"

#include "readable.h"
#include "recording.h"
#include "stacks.h"
#include "value.h"

enum { LEAST_PAGE = 4096, OBJECT_WORDS = 3, SHARED_STRING_LENGTH = -24 };

/* One value on its way to the stream. */
struct taking {
    const struct capture *capture;
    struct thread *thread;
    uintptr_t stack;
};

static bool is_number(const struct capture *capture)
{
    return capture->form < FTRACE_FORM_C_STRING;
}

enum value_type capture_type(enum ftrace_value_form form, unsigned size)
{
    switch (form) {
    case FTRACE_FORM_SIGNED:
        return VALUE_SIGNED;
    case FTRACE_FORM_UNSIGNED:
        return VALUE_UNSIGNED;
    case FTRACE_FORM_BOOL:
        return VALUE_BOOL;
    case FTRACE_FORM_FLOAT:
    case FTRACE_FORM_X87:
        return size == sizeof(float) ? VALUE_FLOAT : VALUE_DOUBLE;
    default:
        return VALUE_POINTER;
    }
}

bool capture_is_possible(const struct capture *capture)
{
    unsigned words = capture->is_indirect && !is_number(capture) ? OBJECT_WORDS : 2;
    return capture->form != FTRACE_FORM_NONE && capture->form < FTRACE_FORMS && capture->size &&
           capture->size <= words * sizeof(uint64_t);
}

static bool is_one_word(const struct capture *capture)
{
    return is_number(capture) && !capture->is_indirect && capture->size <= sizeof(uint64_t);
}

/* Only C code tells the stream how far a tape has got. */
void capture_choose_hook(struct capture *capture, const struct recording *recording)
{
    bool is_fast = is_one_word(capture) && !recording->uses_tapes;
    if (is_fast) {
        capture->mask = UINT64_MAX >> (64 - 8 * capture->size);
        capture->sign = capture->form == FTRACE_FORM_SIGNED ? capture->mask / 2 + 1 : 0;
        capture->word = value_word(capture->key, VALUE_FORM_SIGNED, 0);
    }
    PUBLISH(capture->hook, is_fast ? arch_number_hook : arch_value_hook);
}

/* Of the stack only the site's own page is trusted: a program may put guards anywhere else. */
static bool read_in_page(const struct taking *taking, char *to, uintptr_t from, size_t size)
{
    const struct stack_range *constants = &taking->capture->constants;
    bool is_safe = from / LEAST_PAGE == (taking->stack - 1) / LEAST_PAGE ||
                   from - constants->start < constants->size;
    enum os_reading reading =
        is_safe ? OS_READABLE : os_read_memory(taking->thread->tid, to, from, size);
    for (size_t i = 0; reading == OS_READABLE && i < size; i++)
        to[i] = ((const volatile char *)from)[i];
    return reading != OS_UNREADABLE;
}

static size_t within_page(uintptr_t from, size_t size)
{
    size_t room = LEAST_PAGE - from % LEAST_PAGE;
    return size < room ? size : room;
}

/* Returns how many of the first bytes could be read. */
static size_t read_bytes(const struct taking *taking, void *to, uintptr_t from, size_t size)
{
    size_t done = 0;
    for (size_t step; from && done < size; done += step) {
        step = within_page(from + done, size - done);
        if (!read_in_page(taking, (char *)to + done, from + done, step))
            break;
    }
    return done;
}

static void log_bits(const struct taking *taking, uint64_t bits)
{
    value_log_bits(taking->thread, taking->capture->key, bits);
}

static void log_text(const struct taking *taking, const char *text, size_t length, bool is_cut)
{
    value_log_text(taking->thread, taking->capture->key, text, length, is_cut);
}

/* In steps, since most strings are short. */
static void take_c_string(const struct taking *taking, uintptr_t address)
{
    enum { FIRST_STEP = 64 };
    char text[CAPTURE_TEXT_LIMIT + 1];
    size_t length = 0;
    for (size_t end = FIRST_STEP; address && length < sizeof text;) {
        size_t step = within_page(address + length, end - length);
        if (!read_in_page(taking, text + length, address + length, step))
            break;
        for (; step; step--, length++) {
            if (!text[length]) {
                log_text(taking, text, length, false);
                return;
            }
        }
        end = length == end ? sizeof text : end;
    }
    if (length)
        log_text(taking, text, length < CAPTURE_TEXT_LIMIT ? length : CAPTURE_TEXT_LIMIT, true);
    else
        log_bits(taking, address);
}

static void take_text(const struct taking *taking, uintptr_t address, uint64_t length)
{
    char text[CAPTURE_TEXT_LIMIT];
    size_t size = read_bytes(taking, text, address, length < sizeof text ? length : sizeof text);
    if (size || !length)
        log_text(taking, text, size, size < length);
    else
        log_bits(taking, address);
}

/* A short one has twice its length in the first byte, and its text after that. */
static void take_libcxx_string(const struct taking *taking, const uint64_t *words)
{
    size_t length = (uint8_t)words[0] / 2;
    char text[OBJECT_WORDS * sizeof *words - 1];
    if (words[0] & 1) {
        take_text(taking, words[2], words[1]);
    } else if (length <= sizeof text) {
        for (size_t i = 1; i <= length; i++)
            text[i - 1] = (char)(words[i / 8] >> i % 8 * 8);
        log_text(taking, text, length, false);
    }
}

static void take_shared_string(const struct taking *taking, uintptr_t address)
{
    uint64_t length = 0;
    if (read_bytes(taking, &length, address + SHARED_STRING_LENGTH, sizeof length) == sizeof length)
        take_text(taking, address, length);
    else
        log_bits(taking, address);
}

/* The nearest double. `top` has the sign and 15 bits of exponent, and `digits` a leading one. */
static uint64_t narrowed(unsigned top, uint64_t digits)
{
    const uint64_t sign = (uint64_t)(top >> 15 & 1) << 63, infinity = (uint64_t)0x7ff << 52;
    int exponent = (int)(top & 0x7fff) - 16383 + 1023;
    if (exponent >= 0x7ff)
        return sign | infinity | (uint64_t)((top & 0x7fff) == 0x7fff && digits << 1) << 51;
    if (exponent < 1) {
        digits = exponent > -63 ? digits >> (1 - exponent) : 0;
        exponent = 1;
    }
    return sign | (((uint64_t)(exponent - 1) << 52) + (digits >> 11) + (digits >> 10 & 1));
}

/* One that 64 bits cannot hold is given as its digits. */
static void take_wide_integer(const struct taking *taking, uint64_t low, uint64_t high)
{
    bool is_signed = taking->capture->form == FTRACE_FORM_SIGNED;
    if (high == (is_signed ? (uint64_t)((int64_t)low >> 63) : 0)) {
        log_bits(taking, low);
        return;
    }
    bool is_negative = is_signed && high >> 63;
    if (is_negative) {
        high = ~high + !low;
        low = -low;
    }
    char text[40], *first = text + sizeof text;
    while (high || low) {
        uint64_t upper = high % 10 << 32 | low >> 32, lower = upper % 10 << 32 | (uint32_t)low;
        high /= 10;
        low = upper / 10 << 32 | lower / 10;
        *--first = (char)('0' + lower % 10);
    }
    if (is_negative)
        *--first = '-';
    log_text(taking, first, (size_t)(text + sizeof text - first), false);
}

static uint64_t extended(const struct capture *capture, uint64_t bits)
{
    unsigned unused = (64 - 8 * capture->size) % 64;
    return capture->form == FTRACE_FORM_SIGNED ? (uint64_t)((int64_t)(bits << unused) >> unused)
                                               : bits << unused >> unused;
}

static void take_number(const struct taking *taking, uint64_t low, uint64_t high)
{
    const struct capture *capture = taking->capture;
    if (capture->size <= sizeof low)
        log_bits(taking, extended(capture, low));
    else if (capture->form == FTRACE_FORM_X87)
        log_bits(taking, narrowed((uint16_t)high, low));
    else if (capture->form == FTRACE_FORM_FLOAT)
        log_bits(taking, narrowed(high >> 48, (uint64_t)1 << 63 | high << 16 >> 1 | low >> 49));
    else
        take_wide_integer(taking, low, high);
}

/* A number whose reference is bad has no value: its address would pass for one. */
static __attribute__((noinline)) void take(const struct taking *taking, uint64_t first,
                                           uint64_t second)
{
    const struct capture *capture = taking->capture;
    uint64_t words[OBJECT_WORDS] = {first, second, 0};
    if (capture->is_indirect && read_bytes(taking, words, first, capture->size) < capture->size) {
        if (!is_number(capture))
            log_bits(taking, first);
        return;
    }
    switch (capture->form) {
    case FTRACE_FORM_C_STRING:
        take_c_string(taking, words[0]);
        break;
    case FTRACE_FORM_POINTER_LENGTH:
        take_text(taking, words[0], words[1]);
        break;
    case FTRACE_FORM_LENGTH_POINTER:
        take_text(taking, words[1], words[0]);
        break;
    case FTRACE_FORM_LIBCXX_STRING:
        take_libcxx_string(taking, words);
        break;
    case FTRACE_FORM_SHARED_STRING:
        take_shared_string(taking, words[0]);
        break;
    default:
        take_number(taking, words[0], words[1]);
    }
}

void capture_value(const struct capture *capture, uint64_t first, uint64_t second, uintptr_t stack)
{
    struct thread *thread = event_logger();
    if (!thread)
        return;
    /* A result may be the first news of a fiber that was switched back to. */
    if (stacks_is_outside(thread, stack))
        event_check_stack(thread, stack, 0);
    if (is_one_word(capture))
        value_log_bits(thread, capture->key, extended(capture, first));
    else
        take(&(struct taking){capture, thread, stack}, first, second);
}

void capture_high_half(const struct capture *capture, uint64_t bits)
{
    struct thread *thread = event_logger();
    if (thread)
        value_log_word(thread, capture->key, VALUE_FORM_WIDE, extended(capture, bits) >> 32);
}
