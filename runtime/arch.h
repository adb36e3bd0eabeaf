/* What the runtime needs of a processor: one folder in arch/ provides it. */
#ifndef FTRACE_ARCH_H
#define FTRACE_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "event_layout.h"
#include "hook_abi.h"
#include "thread_layout.h"

/* From the folder: ARCH_NAME; ARCH_LIGHT, which keeps a function out of vector registers;
 * ARCH_SITE_SIZE, ARCH_SITE_PREFIXES, ARCH_STUB_REACH, ARCH_HAS_TAPE and ARCH_ROW_LIMIT; the clock,
 * from arch_clock.h; and arch_swap_if() and arch_increment(), each atomic with respect to this
 * thread's signal handlers.
 */
#include "arch_inline.h"

#ifndef ARCH_ENTRY_WORDS
#define ARCH_ENTRY_WORDS 1 /* in an entry of the site table */
#endif

void arch_init(void);

/* Keeps the vector and floating-point state around the call. */
void arch_call_saving_state(void (*function)(void *argument), void *argument);

/* The descriptor and code that an unlinked site or its entry names, or 0 if this is no site. */
uintptr_t arch_site_target(uintptr_t site, const ftrace_offset *entry);

/* What a site runs when it is on. Each falls back on event_from_site(). */
enum stub { STUB_CYCLES, STUB_SAMPLED, STUB_COUNT, STUB_SLOW };

/* What a stub hands its hook. */
static inline uint32_t site_word(uint32_t function, unsigned kind)
{
    if (kind > FTRACE_SITE_LEAF)
        return WORD_OTHER | kind << WORD_KIND_SHIFT | function;
    return function << EVENT_FUNCTION_SHIFT | (kind + EVENT_ENTER);
}

/* One site, or a row: sites with nothing between them. A row's stub serves them all, and belongs to
 * the first; any other is called, and serves every site that has its word. With the word 0, a
 * STUB_SAMPLED is a hook for ftrace_enter() and ftrace_exit(). */
struct stub_request {
    enum stub stub;
    uintptr_t site, end; /* a row's first site, and the instruction after its last */
    size_t count;        /* over 1 only for STUB_SAMPLED and STUB_COUNT, and only of call events */
    uint32_t words[ARCH_ROW_LIMIT];
};

/* Each writes code that will run at `address` into `code`, and returns its size. An area of stubs
 * begins with the prologue. */
size_t arch_write_stub_prologue(uint8_t *code, uintptr_t address);
size_t arch_write_stub(uint8_t *code, uintptr_t address, uintptr_t prologue,
                       const struct stub_request *request);
/* A gate is a site that is off, ahead of a stub. Opened as a SITE_JUMP, it leads to another. */
size_t arch_write_gate(uint8_t *code);
/* The most that one such stub takes, with its padding. None takes more than ARCH_STUB_LIMIT. */
size_t arch_stub_limit(enum stub stub);

/* What a site should be. */
struct site_goal {
    uintptr_t address, stub;
    enum { SITE_OFF, SITE_CALL, SITE_JUMP, SITE_INCREMENT } state;
    bool is_wide;
    bool is_alone;    /* no other thread can be running it */
    uint32_t counter; /* for SITE_INCREMENT: in bytes, from the thread's os_set_counter_base() */
    uintptr_t detour; /* needed to enter or leave that state unless `is_alone` */
};
struct site_patch {
    uintptr_t address;
    size_t size;
    uint8_t bytes[9];
    bool is_last;
};
/* The next change that takes a site toward its goal, from whatever state it is in; of size 0 if it
 * is there. Unless `is_alone`, the change lies within eight aligned bytes or is to bytes that do
 * nothing, and every processor must see it before the next. A site that is on in both states is on
 * in every state between. */
struct site_patch arch_next_patch(const struct site_goal *goal);
/* The one change that turns on a site which is off and linked, whatever state it is in now. */
struct poke arch_poke(const struct site_goal *goal);
bool arch_site_has_breakpoint(uintptr_t site);

/* For processors that have wide sites. */
enum { ARCH_DETOUR_SIZE = 16 };
/* Whether it can become SITE_INCREMENT, and come back, while other threads run it. */
bool arch_can_share_increment(uintptr_t site);
/* Code that does what the goal's site does when it is on, and goes on after it. */
size_t arch_write_detour(uint8_t *code, const struct site_goal *goal);

/* For a module's state: what branch sites call. */
void arch_branch_hook(void);
/* What value sites call, by way of a struct capture. The second logs a number of one word by
 * itself, and falls back on the first. */
void arch_value_hook(void);
void arch_number_hook(void);

/* Makes ftrace_enter() and ftrace_exit(), which the folder defines, use this kind of hook. They
 * return at once while `guest_is_on` is zero. */
void arch_set_guest_hooks(enum stub stub);

/* Logs ARCH_REHEARSAL_EVENTS events on the current thread, as sites linked to such stubs would. */
void arch_rehearse(enum stub stub);

#endif
