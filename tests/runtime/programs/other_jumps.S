/* The jumps of a C library that hides the stack pointer otherwise than glibc does: in another word,
 * with another guard and rotation, or, if SCRAMBLED, in a way that the runtime cannot learn. */
.macro EACH_REGISTER action
    .set at, 16
    .irp register, rbx, rbp, r12, r13, r14, r15
    \action %\register
    .set at, at + 8
    .endr
.endm
.macro STORE register
    mov \register, at(%rdi)
.endm
.macro LOAD register
    mov at(%rdi), \register
.endm
.macro SCRAMBLE
#ifdef SCRAMBLED
    bswap %rax
#endif
.endm

    .globl _setjmp, longjmp
    .type _setjmp, @function
    .type longjmp, @function
_setjmp:
    EACH_REGISTER STORE
    lea 8(%rsp), %rax
    xor $0x2468ace1, %rax
    rol $23, %rax
    SCRAMBLE
    mov %rax, (%rdi)
    mov (%rsp), %rax
    mov %rax, 8(%rdi)
    xor %eax, %eax
    ret
longjmp:
    EACH_REGISTER LOAD
    mov (%rdi), %rax
    SCRAMBLE
    ror $23, %rax
    xor $0x2468ace1, %rax
    mov %rax, %rsp
    mov %esi, %eax
    jmp *8(%rdi)

    .section .note.GNU-stack, "", @progbits
