/* Assembler macros for x86-64 ELF. */
/* clang-format off */

#define FUNCTION_ENTRY
#include "arch/elf_asm.h"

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
