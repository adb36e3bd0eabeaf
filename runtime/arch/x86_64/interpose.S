/* Stand-ins for the functions that move control without returning. Each tells os/linux/jumps.c, and
 * then jumps to the real one, leaving no frame of its own for a setjmp to save. */
#include "asm.h"
#include "os/linux/interposed.h"

/* Calls target = interposed_call(which, first argument, second, caller's stack, caller). */
LOCAL_FUNCTION interpose
    SAVE rdi, rsi, rdx
    lea 32(%rsp), %rcx
    mov 24(%rsp), %r8
    mov %rsi, %rdx
    mov %rdi, %rsi
    mov %eax, %edi
    call interposed_call
    RESTORE rdx, rsi, rdi
    jmp *%rax
END interpose

.macro STAND_IN name
FUNCTION \name
    endbr64
    mov $which, %eax
    jmp interpose
END \name
    .set which, which + 1
.endm

    .set which, 0
#define X(name, kind) STAND_IN INTERPOSED_NAME(name);
INTERPOSED(X)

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
