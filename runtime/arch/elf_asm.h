/* Assembler macros for ELF, on any processor. Define FUNCTION_ENTRY first. */
/* clang-format off */

.macro FUNCTION name
    .text
    .p2align 4
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    FUNCTION_ENTRY
.endm

.macro LOCAL_FUNCTION name
    .hidden \name
    FUNCTION \name
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

    .section .note.GNU-stack, "", @progbits
