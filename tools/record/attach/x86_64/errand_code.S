/* Copied into the other process. It comes back without rt_sigreturn, which would make the kernel
 * forget how much of a sleep is left. */
#include <sys/syscall.h>

#include "record/attach/x86_64/errand_layout.h"

#define SIG_BLOCK 0
#define SIG_SETMASK 2
#define SIG_IGN 1

.macro SIGNAL_CALL number
    mov $8, %r10d
    mov $\number, %eax
    syscall
.endm

    .section .rodata
    .globl errand_code, errand_code_size
errand_code:
    mov %rsp, %rbx
    cld
    mov $ERRAND_STATE_PARTS, %eax
    xor %edx, %edx
    xsave64 ERRAND_STATE(%rbx)
    mov $SIG_BLOCK, %edi
    lea ERRAND_HELD(%rbx), %rsi
    SIGNAL_CALL SYS_rt_sigprocmask

    lea ERRAND_SCRATCH(%rbx), %rax
    mov ERRAND_ERRNO_LOCATION(%rbx), %rcx
    jrcxz 1f
    call *%rcx
1:  mov %rax, %r13
    mov (%rax), %r14d

    lea ERRAND_SCRIPT(%rbx), %rbp
    jmp .Lcheck
.Lcall:
    mov SCRIPT_CALL_STACK(%rbp), %rcx
    jrcxz 1f
    mov (%rcx), %rcx
    test %rcx, %rcx
    js .Lnext
    lea SCRIPT_STACK_BYTES(%rcx), %rsp
1:  .set at, SCRIPT_CALL_ARGUMENTS
    .irp register, rdi, rsi, rdx, rcx, r8, r9
    mov at(%rbp), %\register
    mov (%\register), %\register
    .set at, at + 8
    .endr
    mov (%rax), %rax
    cmp $SCRIPT_SYSTEM_CALLS, %rax
    jae 1f
    mov %rcx, %r10
    syscall
    jmp 2f
1:  call *%rax
2:  mov SCRIPT_CALL_RESULT(%rbp), %rcx
    mov %rax, (%rcx)
    mov %rbx, %rsp
.Lnext:
    add $SCRIPT_CALL_BYTES, %rbp
.Lcheck:
    mov SCRIPT_CALL_FUNCTION(%rbp), %rax
    test %rax, %rax
    jnz .Lcall
    mov %r14d, (%r13)
    andq $0, ERRAND_TOKEN(%rbx)

    /* A signal that came meanwhile must end the program's system call, as it would have. */
    mov ERRAND_REGISTERS(%rbx), %rbp
    lea ERRAND_SCRATCH(%rbx), %rdi
    mov $8, %esi
    SIGNAL_CALL SYS_rt_sigpending
    mov %rdi, %rdx
    mov (%rdx), %r12
    and ERRAND_INTERRUPTERS(%rbx), %r12
1:  bsf %r12, %rdi
    jz 2f
    btr %rdi, %r12
    inc %edi
    xor %esi, %esi
    SIGNAL_CALL SYS_rt_sigaction
    cmpq $SIG_IGN, (%rdx)
    jbe 1b
    mov 8(%rdx), %rax
    test %rax, ERRAND_SPARING_FLAG(%rbx)
    jnz 1b
    push ERRAND_ENDED_RAX(%rbx)
    pop (%rbp)
    push ERRAND_ENDED_RIP(%rbx)
    pop ERRAND_POPPED_RIP(%rbp)
    orq $-1, ERRAND_REST(%rbx)

2:  mov $ERRAND_STATE_PARTS, %eax
    xor %edx, %edx
    xrstor64 ERRAND_STATE(%rbx)
    mov $SIG_SETMASK, %edi
    lea ERRAND_MASK(%rbx), %rsi
    SIGNAL_CALL SYS_rt_sigprocmask

    lea ERRAND_REST(%rbx), %rsp
    .irp register, rax, rdi, rsi, rdx, r10, r8, r9
    pop %\register
    .endr
    test %rax, %rax
    js 1f
    syscall
    test %rax, %rax
    js 1f
    add %rax, (%rbp)

1:  mov %rbp, %rsp
    .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    pop %\register
    .endr
    popf
    ret $ERRAND_RED_ZONE
.Lend:

    .p2align 2
errand_code_size:
    .long .Lend - errand_code

    .section .note.GNU-stack, "", @progbits
