/* Assembler macros for x86-64 ELF. */
/* clang-format off */

.macro FUNCTION name
    .text
    .p2align 4
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro LOCAL_FUNCTION name
    .hidden \name
    FUNCTION \name
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro SAVE registers:vararg
    .irp register, \registers
    push %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\register, 0
    .endr
.endm

.macro RESTORE registers:vararg
    .irp register, \registers
    pop %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore %\register
    .endr
.endm

    .section .note.GNU-stack, "", @progbits
