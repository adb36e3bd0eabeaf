/* What Linux and glibc do their own way on aarch64. */
#ifndef FTRACE_LINUX_INLINE_H
#define FTRACE_LINUX_INLINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* linux.c has the functions that go with these. */
#define LINUX_CALLS_DISCARD_VECTORS
#define LINUX_HAS_GUARDED_PAGES
#define LINUX_MUST_PUBLISH_CODE

/* Returns -errno on failure. It loses SVE state, so it is not for code that a site reaches. */
static inline long linux_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

/* os_monotonic_ns(), with every register kept. */
uint64_t linux_light_monotonic_ns(void);

/* PROT_BTI if the loader has guarded the object's code with it, and otherwise 0. */
struct dl_phdr_info;
int linux_code_guard(const struct dl_phdr_info *object);

/* Brings a direct write within reach of instruction fetches. */
void linux_publish_code(uintptr_t address, size_t size);
/* Waits for those, and drops the instructions that this thread has already fetched. */
void linux_finish_publishing(void);

#define LINUX_ARGUMENT_REGISTERS 8
#define LINUX_DWARF_STACK 31
#define LINUX_DWARF_RETURN 30
#define LINUX_CALLS_PUSH 0 /* their return address */
#define LINUX_RELOCATE_CALL R_AARCH64_JUMP_SLOT
#define LINUX_RELOCATE_ADDRESS R_AARCH64_GLOB_DAT
#define LINUX_RELOCATE_DATA R_AARCH64_ABS64

static inline uintptr_t linux_context_stack(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

/* For a context fresh from makecontext(): where its function finds its return address. */
static inline uintptr_t *linux_context_return(const ucontext_t *context)
{
    return (uintptr_t *)&context->uc_mcontext.regs[30];
}

/* For the same: whether uc_link is where interpose.S looks for it. */
static inline bool linux_context_is_as_expected(const ucontext_t *context)
{
    return context->uc_mcontext.regs[19] == (uintptr_t)context->uc_link;
}

/* False where a guarded control stack would catch the change. */
static inline bool linux_may_change_return(void)
{
    register uint64_t is_off __asm__("x16") = 1;
    __asm__ volatile("hint 40" : "+r"(is_off)); /* chkfeat x16 */
    return is_off;
}

#endif
