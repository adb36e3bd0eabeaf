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

/* One object without this would switch shadow stacks off for the whole program. */
    .section .note.gnu.property, "a", @note
    .p2align 3
    .long 4, 16, 5          /* NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000002, 4     /* GNU_PROPERTY_X86_FEATURE_1_AND */
    .long 2, 0              /* SHSTK */
