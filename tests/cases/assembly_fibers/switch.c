#include "switch.h"

#ifdef __aarch64__
enum { SAVED_WORDS = 20, RETURN_AT = 11, PADDING = 0 };
__asm__(".text; .globl switch_stacks; .type switch_stacks, %function; switch_stacks:\n"
        "hint 34; sub sp, sp, 160; stp x19, x20, [sp]; stp x21, x22, [sp, 16]\n"
        "stp x23, x24, [sp, 32]; stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]\n"
        "stp x29, x30, [sp, 80]; mov x2, sp; str x2, [x0]; mov sp, x1\n"
        "ldp x19, x20, [sp]; ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]\n"
        "ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80]\n"
        "add sp, sp, 160; ret");
#else
/* On Windows, a function may use the four words above its return address. */
enum { SAVED_WORDS = 7, RETURN_AT = 6, PADDING = 5 };
__asm__(".text; .globl switch_stacks; switch_stacks:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
#endif

__attribute__((no_instrument_function)) void *prepare_stack(void *stack, size_t size,
                                                            void (*function)(void))
{
    void **saved = (void **)((char *)stack + size) - SAVED_WORDS - PADDING;
    saved[RETURN_AT] = (void *)function;
    return saved;
}
