/* The runtime's assembly for Windows: its calling convention, and SEH unwind data. */
#include "arch_inline.h"
#include "state_asm.h"

#define HOME_AREA 32 /* that a callee may use, above its return address */

.macro FUNCTION name
    .text
    .p2align 4
    .globl \name
    .seh_proc \name
\name:
.endm

/* Pushes the registers, and leaves %rbp pointing at the last. */
.macro PROLOGUE registers:vararg
    .irp register, rbp, \registers
    push %\register
    .seh_pushreg %\register
    .endr
    mov %rsp, %rbp
    .seh_setframe %rbp, 0
    .seh_endprologue
.endm

/* In the one shape that the system's unwinder knows for an epilogue. */
.macro EPILOGUE registers:vararg
    lea (%rbp), %rsp
    .irp register, \registers, rbp
    pop %\register
    .endr
.endm

/* Keeps every register but the flags. A leaf function may call it with the stack unaligned. */
FUNCTION arch_branch_hook
    PROLOGUE rax, rcx, rdx, r8, r9, r10, r11
    and $-16, %rsp
    sub $HOME_AREA, %rsp
    mov 64(%rbp), %rcx
    lea 72(%rbp), %rdx
    call site_reached
    EPILOGUE r11, r10, r9, r8, rdx, rcx, rax
    ret
    .seh_endproc

/* void arch_call_saving_state(void (*function)(void *), void *argument). The area is smaller than a
 * page, so it cannot step over the stack's guard page. */
FUNCTION arch_call_saving_state
    PROLOGUE rbx
    sub saved_state_size(%rip), %rsp
    and $-64, %rsp
    mov %rsp, %rbx
    sub $HOME_AREA, %rsp
    mov %rcx, %r8
    mov %rdx, %rcx
    CALL_SAVING_STATE %r8, %rbx
    EPILOGUE rbx
    ret
    .seh_endproc

/* void rehearse_sites(void): runs sites of the module in sites.c, as the plugin writes them. */
FUNCTION rehearse_sites
    PROLOGUE rbx
    mov $ARCH_REHEARSAL_EVENTS / 2, %ebx
1:  .irp kind, 0, 1
    call *rehearsal_state + 8(%rip)
    .byte 0xa9
    .long rehearsal_function + \kind - 4 - .
    .endr
    dec %ebx
    jnz 1b
    EPILOGUE rbx
    ret
    .seh_endproc
