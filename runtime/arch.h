/* What the runtime needs of a processor: one folder in arch/ provides it. */
#ifndef FTRACE_ARCH_H
#define FTRACE_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "event_layout.h"
#include "hook_abi.h"

/* From the folder: ARCH_NAME; ARCH_LIGHT, which keeps a function out of vector registers;
 * ARCH_SITE_SIZE, ARCH_STUB_LIMIT, ARCH_STUB_REACH, ARCH_HAS_TAPE and ARCH_RUN_LIMIT; the clock,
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

/* The descriptor and kind that an unlinked site or its entry names, or 0 if this is no site. */
uintptr_t arch_site_target(uintptr_t site, const ftrace_offset *entry);

/* What a site runs when it is on. Each falls back on event_from_site(). */
enum stub { STUB_CYCLES, STUB_SAMPLED, STUB_COUNT, STUB_SLOW };

/* One site, or a run of sites with nothing between them. A run's stub logs them all, and belongs to
 * the first; any other is called, and serves every site that has its word. */
struct stub_request {
    enum stub stub;
    uintptr_t site;
    size_t count; /* over 1 only for STUB_SAMPLED and STUB_COUNT, and only of call events */
    uint32_t words[ARCH_RUN_LIMIT];
};

/* Each writes code that will run at `address` into `code`, and returns its size: ARCH_STUB_LIMIT at
 * most. An area of stubs begins with the prologue. */
size_t arch_write_stub_prologue(uint8_t *code, uintptr_t address);
size_t arch_write_stub(uint8_t *code, uintptr_t address, uintptr_t prologue,
                       const struct stub_request *request);

/* A change to a site. It is made in two steps, each safe while other threads run the site: linking
 * it to a stub while it is off, and switching it. Either may have nothing to write. */
struct site_patch {
    uintptr_t address;
    size_t size;
    uint8_t bytes[8];
};
struct site_patch arch_link_site(uintptr_t site, uintptr_t stub);
struct site_patch arch_switch_site(uintptr_t site, uintptr_t stub, bool is_run, bool on);
bool arch_site_has_breakpoint(uintptr_t site);

/* For a module's state: what branch sites call. */
void arch_branch_hook(void);

/* Makes ftrace_enter() and ftrace_exit(), which the folder defines, use this kind of hook. They
 * return at once while `guest_is_on` is zero. */
void arch_set_guest_hooks(enum stub stub);

/* Logs ARCH_REHEARSAL_EVENTS events on the current thread, as sites linked to such stubs would. */
void arch_rehearse(enum stub stub);

#endif
