/* libcalls/layout.h has the design. This code changes x16 and x17, as a PLT does, and x14 and x15,
 * as the loader's lazy binding may. */
#include "asm.h"
#include "libcalls/layout.h"

#define AT(offset) .org wrapper_template + offset
#define FIELD(offset) .Lwrapper + offset

.macro SITE
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    nop
    ldp x29, x30, [sp], 16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
.endm

/* Its copies are in pages that need no landing pad. */
    .text
    .p2align 4
    .globl wrapper_template
    .hidden wrapper_template
wrapper_template:
    .cfi_startproc
.Lwrapper:
    SITE
    ldr w16, .Lwrapper + WRAPPER_EXIT_SITE
    tbnz w16, 30, .Lgo                      /* set in `nop`, and not in `bl` */
    adr x16, .Lexit
    ldr x17, FIELD(WRAPPER_CALL)
    br x17
    AT(WRAPPER_GUARD)
    ldr x16, FIELD(WRAPPER_GUARD_END)
    cmp x30, x16
    b.lo .Lwrapper
.Lgo:
    ldr x16, FIELD(WRAPPER_SLOT)            /* lazy binding wants it there */
    ldr x17, [x16]
    br x17
.Lobserved_exit:
    adr x16, .Lexit
    ldr x17, FIELD(WRAPPER_LEAVE)
    br x17
    AT(WRAPPER_EXIT_SITE - 4)
.Lexit:
    SITE
    ret
    AT(WRAPPER_CODE)
END wrapper_template

/* Calls light code with x16, the registers as they were, and the return address. The result is left
 * in w17. */
.macro CALL_LIGHT function
    mov x17, x30
    OPEN_FRAME 160
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
    str x\n, [sp, 16 + 8 * \n]
    .endr
    str x18, [sp, 152]
    mov x0, x16
    add x1, sp, 16
    mov x2, x17
    bl \function
    and w17, w0, 0xff
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
    ldr x\n, [sp, 16 + 8 * \n]
    .endr
    ldr x18, [sp, 152]
    CLOSE_FRAME 160
.endm

LOCAL_FUNCTION wrapper_leave_observed
    CALL_LIGHT wrappers_tell_return
    br x16
END wrapper_leave_observed

LOCAL_FUNCTION wrapper_call_observed
    CALL_LIGHT wrappers_tell_entry
    sub x16, x16, .Lexit - .Lobserved_exit
    b wrapper_call
END wrapper_call_observed

/* With the registers as at the function's entry, and a wrapper's exit in x16. */
LOCAL_FUNCTION wrapper_call
    mov w17, LANDING_HASH_FACTOR & 0xffff
    movk w17, LANDING_HASH_FACTOR >> 16, lsl 16
    mul w17, w17, w30
    lsr w17, w17, 32 - LANDING_HASH_BITS
    adrp x14, landings
    add x14, x14, :lo12:landings
    add x17, x14, x17, lsl 4
1:  ldr x15, [x17], LANDING_SIZE
    cbz x15, 2f
    cmp x15, x30
    b.ne 1b
    ldr x15, [x17, -8]
    cmp x15, x16
    b.ne 1b
    sub x17, x17, x14
    adr x15, landing_code - LANDING_SIZE
    add x17, x17, x15
    and x16, x16, -WRAPPER_SIZE
    add x16, x16, .Lgo - .Lwrapper
    add x30, x17, 8                         /* a landing finds its record by x30 */
    br x17
2:  CALL_LIGHT landings_add
    cbnz w17, wrapper_call
    /* With no landing, the call ends before the function begins. */
    and x15, x16, -WRAPPER_SIZE
    add x16, x15, .Lexit - .Lwrapper
    OPEN_FRAME 16
    blr x16
    CLOSE_FRAME 16
    add x16, x15, .Lgo - .Lwrapper
    br x16
END wrapper_call

/* Until it loads the caller's return address, this seems to be called by the landing. */
LOCAL_FUNCTION landing_return
    ldrsw x16, [x30, 4]
    add x16, x16, x30
    ldp x30, x17, [x16]
    br x17
END landing_return

/* A landing's frame is empty. libgcc tells frames apart by their CFA, and would take it for its
 * caller, so the CFA is a byte too high and the stack pointer has a rule. */
    .p2align 4
    .globl landing_code
    .hidden landing_code
    .type landing_code, @function
landing_code:
    .cfi_startproc
    .cfi_def_cfa_offset 1
    .cfi_escape 0x16, 31, 2, 0x8f, 0
    /* The return address is at x30 plus the landing's last word. */
    .cfi_escape 0x10, 30, 7, 0x8e, 0, 0x8e, 4, 0x94, 4, 0x22
    .set record, 0
    .rept LANDINGS
    LANDING_PAD
    blr x16
    b landing_return
    .long landings + record - (. - 4)
    .set record, record + LANDING_SIZE
    .endr
END landing_code

    .bss
    .p2align 4
    .globl landings
    .hidden landings
landings:
    .skip LANDINGS * LANDING_SIZE
