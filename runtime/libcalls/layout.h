/* What each processor's wrapper.S shares with the C.
 *
 * A wrapper is a copy of one template. It runs its entry site and, while its exit site is off,
 * jumps on through the importer's own GOT slot, so the loader binds the function as it always does.
 *
 * To see the return it must call the function, and with the stack just as it is, since nobody knows
 * how many arguments are there. That leaves no place for the caller's return address. So each call
 * site gets a *landing* for good: a call instruction in the runtime's own code, and a record of
 * where to go on. The landings' unwind information reads that record. Nothing is kept for a call in
 * progress, so a jump, a fork or a switch of stacks has nothing to put out of step. */
#ifndef FTRACE_LIBCALLS_LAYOUT_H
#define FTRACE_LIBCALLS_LAYOUT_H

#define WRAPPER_ENTRY_SITE 4
#define WRAPPER_GUARD 32 /* another way in, which passes over callers from `guard_end` on */
#define WRAPPER_EXIT_SITE 76
#define WRAPPER_CODE 88
#define WRAPPER_SLOT 88
#define WRAPPER_CALL 96
#define WRAPPER_LEAVE 104
#define WRAPPER_GUARD_END 112
#define WRAPPER_SIZE 128

/* The records are a hash table, probed upwards. The last stays empty. */
#define LANDING_SIZE 16 /* of its code, and of its record */
#define LANDING_HASH_BITS 15
#define LANDING_HASH_FACTOR 0x61c88647
#define LANDINGS ((1 << LANDING_HASH_BITS) + 256)
#define LANDING_LIMIT 24576

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

/* Sees the timed calls of one function. Light code. */
struct observer {
    /* After the entry site. The integer argument registers, in order. */
    void (*entered)(const struct observer *observer, const uint64_t *arguments);
    /* Before the exit site. The integer result register. */
    void (*returned)(const struct observer *observer, uint64_t result);
};

struct wrapper {
    uint8_t code[WRAPPER_CODE];
    void *const *slot;
    const void *call;  /* wrapper_call, or with an observer wrapper_call_observed */
    const void *leave; /* wrapper_leave_observed */
    uintptr_t guard_end;
    const struct observer *observer;
};

struct landing {
    _Atomic uintptr_t return_address; /* 0 if it is free */
    _Atomic uintptr_t exit;           /* in a wrapper: runs its exit site, and returns */
};

_Static_assert(offsetof(struct wrapper, slot) == WRAPPER_SLOT &&
                   offsetof(struct wrapper, call) == WRAPPER_CALL &&
                   offsetof(struct wrapper, leave) == WRAPPER_LEAVE &&
                   offsetof(struct wrapper, guard_end) == WRAPPER_GUARD_END &&
                   sizeof(struct wrapper) == WRAPPER_SIZE && sizeof(struct landing) == LANDING_SIZE,
               "the assembly is out of step");

extern const uint8_t wrapper_template[], wrapper_call[], wrapper_call_observed[],
    wrapper_leave_observed[], landing_code[];
extern struct landing landings[LANDINGS];

/* Light code that the assembly calls. `exit` is an address in the wrapper. */

/* Gives a call site a landing. False if there are no more. */
_Bool landings_add(uintptr_t exit, const uint64_t *registers, uintptr_t return_address);
void wrappers_tell_entry(uintptr_t exit, const uint64_t *registers);
void wrappers_tell_return(uintptr_t exit, const uint64_t *registers);

#endif
#endif
