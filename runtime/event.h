/* Light code: what hooks fall back on, and what the API and the interposers log through. */
#ifndef FTRACE_EVENT_H
#define FTRACE_EVENT_H

#include "thread.h"

/* `stack` is the stack pointer at the site, and `address` the instruction after it. */
void event_from_site(uint32_t word, uintptr_t stack, uintptr_t address);
/* For a branch site, which names its descriptor and code in place of a word. */
void event_from_branch_site(uintptr_t target, uintptr_t stack, uintptr_t address);

/* What the recording does with the function's calls on the current thread. */
enum policy event_policy(uint32_t function);

/* The current thread, if it is to log events. */
struct thread *event_logger(void);
void event_note(struct thread *thread, enum note note, uint64_t value);
void event_timed_note(struct thread *thread, enum note note, uint64_t value);
/* A NOTE_JUMP or NOTE_GUEST_SWITCH, with its argument and, if `is_switch` has ever been set, its
 * sequence number. */
void event_fiber_switch(struct thread *thread, enum note note, uint64_t argument, bool is_switch);
/* Before an event at that stack pointer, which enters the function `id` unless that is 0. */
void event_check_stack(struct thread *thread, uintptr_t stack, uint32_t id);

#endif
