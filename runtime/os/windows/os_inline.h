#ifndef FTRACE_OS_INLINE_H
#define FTRACE_OS_INLINE_H

#include <stddef.h>
#include <stdint.h>

#define OS_NAME "windows"
#define OS_EXPORT __attribute__((dllexport))
/* slots.c gives each thread-local variable a slot. */
#define OS_STATIC_TLS
#define WINDOWS_LIGHT static inline __attribute__((always_inline, target("general-regs-only")))

/* There are no signals to block. This is what else heavy code must put back. */
struct os_interruptions {
    uint32_t last_error;
};

/* Where this thread keeps a slot from TlsAlloc(), or NULL if it has yet to set one that high.
 * TlsGetValue() would clear the last error. */
WINDOWS_LIGHT void **windows_slot(uint32_t slot)
{
    enum { SELF = 0x30, SLOTS = 0x1480, SLOT_COUNT = 64, MORE_SLOTS = 0x1780 };
    char *block;
    __asm__ volatile("mov %%gs:%c1, %0" : "=r"(block) : "i"(SELF));
    if (slot < SLOT_COUNT)
        return (void **)(block + SLOTS) + slot;
    void **more = *(void ***)(block + MORE_SLOTS);
    return more ? more + (slot - SLOT_COUNT) : NULL;
}

extern uint32_t self_slot;
extern struct thread thread_unborn;

WINDOWS_LIGHT struct thread *os_self(void)
{
    void *volatile *slot = windows_slot(self_slot);
    return slot && *slot ? *slot : &thread_unborn;
}

void os_set_self(struct thread *thread);
uint64_t os_monotonic_ns(void);

#endif
