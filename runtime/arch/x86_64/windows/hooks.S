/* The runtime's assembly for Windows: its calling convention, and SEH unwind data. */
#include "arch_inline.h"
#include "branch_layout.h"
#include "state_asm.h"
#include "thread_layout.h"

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

/* Keeps every register but the flags. A leaf function may call it with the stack unaligned. To the
 * unwinder, counting is part of the prologue. */
FUNCTION arch_branch_hook
    .irp register, rax, rcx, rdx
    push %\register
    .seh_pushreg %\register
    .endr
    mov 24(%rsp), %rax
    cmpb $BRANCH_TEST_COUNTS, (%rax)
    jne 1f
    mov 1(%rax), %ecx
    lea 5(%rax, %rcx), %ecx
    movslq -4(%rax), %rdx
    add STATE_ID_BIAS - STATE_HOOK(%rax, %rdx), %ecx
    shr $4, %ecx
    mov self_slot(%rip), %eax
    mov %gs:BLOCK_SLOTS(, %rax, 8), %rax
    test %rax, %rax
    jz 1f
    mov %ecx, %edx
    shr $BRANCH_PAGE_SHIFT, %edx
    mov THREAD_FAST_COUNTERS(%rax, %rdx, 8), %rax
    test %rax, %rax
    jz 1f
    and $(1 << BRANCH_PAGE_SHIFT) - 1, %ecx
    incq (%rax, %rcx, 8)
    jmp 2f
1:  PROLOGUE r8, r9, r10, r11
    and $-16, %rsp
    sub $HOME_AREA, %rsp
    mov 64(%rbp), %rcx
    lea 72(%rbp), %rdx
    call site_reached
    EPILOGUE r11, r10, r9, r8
2:  pop %rdx
    pop %rcx
    pop %rax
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
