#include "arch/stub_exit.h"

bool arch_find_stub_exit(uintptr_t address, struct stub_exit *exit)
{
    enum { RETURN = 0xd65f03c0, TO_HOOK = 0xd61f0220, PUSH = 0xf81f0fe0, POP = 0xf84107e0 };
    *exit = (struct stub_exit){0};
    for (const uint32_t *at = (const uint32_t *)address; address % sizeof *at == 0 && *at; at++) {
        bool is_open_gate = *at >> 26 == 5; /* b */
        if (*at == RETURN || *at == TO_HOOK || is_open_gate)
            return true;
        exit->popped += *at == POP ? 16 : *at == PUSH ? -16 : 0;
    }
    return false;
}
