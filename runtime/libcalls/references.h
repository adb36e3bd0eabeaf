/* Finds the instructions by which a module calls through the slots of its GOT: those of its PLT,
 * and those that -fno-plt leaves in its functions.
 *
 * The same slot may also give the function's address, which must stay what it is. So a load counts
 * only if every path from it does nothing with the address but call it. */
#ifndef FTRACE_LIBCALLS_REFERENCES_H
#define FTRACE_LIBCALLS_REFERENCES_H

#include "os.h"

struct reference {
    uintptr_t instruction; /* the one to move, if `only_calls` */
    uint32_t size;
    bool only_calls;
    uintptr_t slot;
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
