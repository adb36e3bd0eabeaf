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

#define LINUX_ARGUMENT_REGISTERS 6
#define LINUX_DWARF_STACK 7
#define LINUX_DWARF_RETURN 16
#define LINUX_CALLS_PUSH 1 /* their return address */
#define LINUX_RELOCATE_CALL R_X86_64_JUMP_SLOT
#define LINUX_RELOCATE_ADDRESS R_X86_64_GLOB_DAT
#define LINUX_RELOCATE_DATA R_X86_64_64

static inline uintptr_t linux_context_stack(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* For a context fresh from makecontext(): where its function finds its return address. */
static inline uintptr_t *linux_context_return(const ucontext_t *context)
{
    return (uintptr_t *)linux_context_stack(context);
}

/* For the same: whether uc_link is where interpose.S looks for it. */
static inline bool linux_context_is_as_expected(const ucontext_t *context)
{
    ucontext_t *const *link = (ucontext_t *const *)context->uc_mcontext.gregs[REG_RBX];
    return (uintptr_t)link - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size &&
           *link == context->uc_link;
}

/* False where a shadow stack would catch the change. */
static inline bool linux_may_change_return(void)
{
    uintptr_t shadow_stack = 0;
    __asm__ volatile("rdsspq %0" : "+r"(shadow_stack));
    return !shadow_stack;
}

#endif
