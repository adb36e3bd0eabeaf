/* Assembler macros for aarch64 ELF. Branch protection is spelled as hints, which processors and
 * assemblers that lack it take for no-ops. */
/* clang-format off */

#define LANDING_PAD hint 34    /* bti c */
#define SIGN_RETURN hint 25    /* paciasp */
#define CHECK_RETURN hint 29   /* autiasp */

#define FUNCTION_ENTRY LANDING_PAD
#include "arch/elf_asm.h"

/* A frame record at x29, with `size` - 16 bytes above it. The stack pointer may then move. */
.macro OPEN_FRAME size
    SIGN_RETURN
    .cfi_window_save
    stp x29, x30, [sp, -\size]!
    .cfi_def_cfa_offset \size
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    .cfi_def_cfa_register x29
.endm

.macro CLOSE_FRAME size
    mov sp, x29
    .cfi_def_cfa_register sp
    ldp x29, x30, [sp], \size
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    CHECK_RETURN
    .cfi_window_save
.endm

/* One object without this would switch branch protection off for the whole program. The linker
 * keeps the mark for guarded control stacks if the compiler is new enough to give it to the C. */
    .section .note.gnu.property, "a", @note
    .p2align 3
    .long 4, 16, 5          /* NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4     /* GNU_PROPERTY_AARCH64_FEATURE_1_AND */
    .long 7, 0              /* BTI, PAC and GCS */
