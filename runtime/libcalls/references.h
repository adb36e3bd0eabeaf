/* Finds the instructions by which a module calls through the slots of its GOT: those of its PLT,
 * and those that -fno-plt leaves in its functions.
 *
 * The same slot may also give the function's address, which must stay what it is. So a load counts
 * only if every path from it does nothing with the address but call it. Else each of those calls
 * does. */
#ifndef FTRACE_LIBCALLS_REFERENCES_H
#define FTRACE_LIBCALLS_REFERENCES_H

#include "os.h"

enum reference_kind {
    REFERENCE_CALLS,   /* it serves only calls, and can be moved */
    REFERENCE_TAKES,   /* the address has some other use */
    REFERENCE_DIVERTS, /* a call through a register, of an address that has */
    REFERENCE_MISSES,  /* there are such calls, and there may be more than were found */
};

struct reference {
    uintptr_t instruction;
    uint32_t size;
    enum reference_kind kind;
    uintptr_t slot;
    uintptr_t detour; /* the caller's own */
};

struct reference_search {
    const struct module_place *place;
    const uint8_t *frame_table; /* .eh_frame_hdr, which says where functions begin; or NULL */
    uintptr_t slots_start, slots_end;
    bool (*is_sought)(uintptr_t slot, void *context);
    void (*found)(const struct reference *reference, void *context);
    void *context;
};

void references_find(const struct reference_search *search);

#endif
