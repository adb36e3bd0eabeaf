/* Stand-ins for the functions in interposed.h. Each tells os/linux/interposers.c, and then jumps to
 * the real one, leaving no frame of its own for a setjmp to save. */
#include "asm.h"
#include "os/linux/interposed.h"
#include "stand_in_asm.h"

DISPATCHER interpose, interposed_call

    .set which, 0
#define X(name, kind) STAND_IN INTERPOSED_NAME(name), interpose;
INTERPOSED(X)
INTERPOSED_VERSIONS

/* Where a function given to makecontext() returns. glibc keeps the address of uc_link in %rbx. */
LOCAL_FUNCTION fiber_bottom
    .cfi_undefined %rip
    nop                                     /* unwinders look at the byte before a return address */
    .globl fiber_return
    .hidden fiber_return
fiber_return:
    mov (%rbx), %rdi
    and $-16, %rsp
    call interposed_fiber_ends
    jmp *%rax
END fiber_bottom

/* uintptr_t linux_stack_saved_by(void *buffer, int (*setjmp)(void *), size_t depth) */
LOCAL_FUNCTION linux_stack_saved_by
    SAVE rbp
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub %rdx, %rsp
    call *%rsi
    mov %rsp, %rax
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
END linux_stack_saved_by
