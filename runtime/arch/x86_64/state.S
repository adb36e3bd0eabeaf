/* void arch_call_saving_state(void (*function)(void *), void *argument) */
#include "asm.h"
#include "state_asm.h"

#define TRAP_FLAG 0x100
/* Touched now, while a stack overflow can still reach the program's own handler. */
#define HEAVY_STACK 1024

LOCAL_FUNCTION arch_call_saving_state
    SAVE rbp
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    /* A program that steps itself would die of a SIGTRAP raised while signals are blocked. */
    pushf
    testl $TRAP_FLAG, (%rsp)
    jz 0f
    pushf
    andl $~TRAP_FLAG, (%rsp)
    popf
0:  sub saved_state_size(%rip), %rsp
    and $-64, %rsp
    testb $0, -HEAVY_STACK(%rsp)
    mov %rdi, %rcx
    mov %rsi, %rdi
    CALL_SAVING_STATE %rcx, %rsp
    testl $TRAP_FLAG, -8(%rbp)
    jz 3f
    push -8(%rbp)
    popf
3:  leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
END arch_call_saving_state
