/* What Linux and glibc do their own way on x86-64. */
#ifndef FTRACE_LINUX_INLINE_H
#define FTRACE_LINUX_INLINE_H

#include <stdint.h>
#include <ucontext.h>

/* Returns -errno on failure. Fit for light code. */
static inline long linux_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* glibc hides the stack pointer in a jmp_buf with the thread's pointer guard. */
static inline uintptr_t linux_jump_stack(const void *buffer)
{
    enum { SAVED_RSP = 6, ROTATION = 17 };
    uintptr_t hidden = ((const uintptr_t *)buffer)[SAVED_RSP], guard;
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (hidden >> ROTATION | hidden << (64 - ROTATION)) ^ guard;
}

static inline uintptr_t linux_context_stack(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* For a context fresh from makecontext(): where its function finds its return address. */
static inline uintptr_t *linux_context_return(const ucontext_t *context)
{
    return (uintptr_t *)linux_context_stack(context);
}

/* False where a shadow stack would catch the change. */
static inline bool linux_may_change_return(void)
{
    uintptr_t shadow_stack = 0;
    __asm__ volatile("rdsspq %0" : "+r"(shadow_stack));
    return !shadow_stack;
}

#endif
