/* Light code: what hooks fall back on, and what the API and the interposers log through. */
#ifndef FTRACE_EVENT_H
#define FTRACE_EVENT_H

#include "hook_abi.h"
#include "thread.h"

/* `stack` is the stack pointer at the site, and `address` the instruction after it. */
void event_from_site(uint32_t word, uintptr_t stack, uintptr_t address);
/* For a branch site, which names its descriptor and kind in place of a word. */
void event_from_branch_site(uintptr_t target, uintptr_t stack, uintptr_t address);

/* The current thread, if it is to log events. */
struct thread *event_logger(void);
void event_note(struct thread *thread, enum note note, uint64_t value);
void event_timed_note(struct thread *thread, enum note note, uint64_t value);
/* A NOTE_JUMP or NOTE_GUEST_SWITCH, with its argument and, if `is_switch` has ever been set, its
 * sequence number. */
void event_switch(struct thread *thread, enum note note, uint64_t argument, bool is_switch);

/* What a stub hands its hook. */
static inline uint32_t event_site_word(uint32_t function, unsigned kind)
{
    if (kind > FTRACE_SITE_LEAF)
        return WORD_OTHER | kind << WORD_KIND_SHIFT | function;
    return function << EVENT_FUNCTION_SHIFT | (kind + EVENT_ENTER);
}

#endif
