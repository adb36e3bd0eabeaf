/* Logs a parameter or a result from the words in which the program has it. Light code, which never
 * faults on an address that it is given. */
#ifndef FTRACE_CAPTURE_H
#define FTRACE_CAPTURE_H

#include "capture_layout.h"
#include "hook_abi.h"
#include "thread.h"
#include "value_layout.h"

#define CAPTURE_TEXT_LIMIT 256

/* How one value is logged. A value site that is on leads to one of these. */
struct capture {
    void (*hook)(void);
    /* For arch_number_hook(): the value is ((bits & mask) ^ sign) - sign, and goes into `word`. */
    uint64_t mask, sign, word;
    uint32_t key;
    uint8_t form, size, is_indirect; /* as in struct ftrace_value */
    struct stack_range constants;    /* memory that stays readable while the site may run */
};

_Static_assert(offsetof(struct capture, mask) == CAPTURE_MASK &&
                   offsetof(struct capture, sign) == CAPTURE_SIGN &&
                   offsetof(struct capture, word) == CAPTURE_WORD &&
                   (NOTE_ARGUMENT << 3 | EVENT_NOTE) == CAPTURE_LOW_HALF_NOTE &&
                   VALUE_FORM_SIGNED == 0,
               "capture_layout.h is out of step");

/* The type of the key for such values. */
enum value_type capture_type(enum ftrace_value_form form, unsigned size);
/* Whether the form is one that this runtime knows, with a size that suits it. */
bool capture_is_possible(const struct capture *capture);

/* Once it has its key: gives it the fastest hook that suits it in this recording. */
void capture_choose_hook(struct capture *capture, const struct recording *recording);

/* What arch_value_hook() calls. `stack` is the site's stack pointer. */
void capture_value(const struct capture *capture, uint64_t first, uint64_t second, uintptr_t stack);
/* For a hook that logged the low half of a wide number, and could not log the rest. */
void capture_high_half(const struct capture *capture, uint64_t bits);

#endif
