/* void arch_call_saving_state(void (*function)(void *), void *argument) */
#include "asm.h"

#define LEGACY_AREA 512
#define XSAVE_HEADER 64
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
    mov saved_state_mask(%rip), %eax
    xor %edx, %edx
    test %eax, %eax
    jz 1f
    .set offset, 0
    .rept XSAVE_HEADER / 8
    mov %rdx, LEGACY_AREA + offset(%rsp)
    .set offset, offset + 8
    .endr
    xsave64 (%rsp)
    call *%rcx
    mov saved_state_mask(%rip), %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    jmp 2f
1:  fxsave64 (%rsp)
    call *%rcx
    fxrstor64 (%rsp)
2:  testl $TRAP_FLAG, -8(%rbp)
    jz 3f
    push -8(%rbp)
    popf
3:  leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
END arch_call_saving_state
