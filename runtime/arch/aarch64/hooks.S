/* A site that is on calls a stub, which puts its word in w16 and jumps to a hook. Hooks keep every
 * register but x16, x17, x30 and the flags. event_layout.h says why a signal at any instruction
 * does no harm. */
#include "arch_inline.h"
#include "arguments/capture_layout.h"
#include "asm.h"
#include "event_layout.h"
#include "thread_layout.h"
#include "value_layout.h"

#define HOOK_FRAME 32
#define LIGHT_FRAME 160

.macro LEAVE_HOOK
    ldp x2, x3, [sp, 16]
    ldp x0, x1, [sp], HOOK_FRAME
    .cfi_def_cfa_offset 0
.endm

/* No barrier comes before the clock: a reading that the processor took early errs by less than a
 * barrier would cost, and one that seems to step back goes to the slow path. */
.macro HOOK name, is_sampled, is_entry
    .text
    .p2align 6
LOCAL_FUNCTION \name
    stp x0, x1, [sp, -HOOK_FRAME]!
    .cfi_def_cfa_offset HOOK_FRAME
    stp x2, x3, [sp, 16]
    mrs x17, tpidr_el0
    adrp x0, :gottprel:this_thread
    ldr x0, [x0, :gottprel_lo12:this_thread]
    ldr x17, [x17, x0]
    ldp x0, x1, [x17, THREAD_OUTSIDE_START] /* and its size */
    add x2, sp, HOOK_FRAME                  /* the site's stack pointer */
    sub x2, x2, x0
    cmp x2, x1
    b.lo 2f                                 /* on another stack */
    ldr x0, [x17, THREAD_CURSOR]
.if \is_sampled
    ldr x2, [x17, THREAD_SAMPLED_CLOCK]
    cbz x2, 2f
    ldr x2, [x2]
.else
    mrs x2, cntvct_el0
.endif
    ldr x1, [x17, THREAD_LAST_TICK]
    ldr x3, [x17, THREAD_FAST_GAP]
    sub x1, x2, x1
    cmp x1, x3
    b.hs 2f                                 /* a long gap, a step back, or not this hook's job */
    ldr x1, [x17, THREAD_BASE]
    cbz x1, 2f                              /* a handler has just forked, and this is the child */
    add x1, x1, w0, uxtw                    /* the slot */
    bfi x16, x2, EVENT_TIME_SHIFT, EVENT_TIME_BITS
.if \is_entry
    add x3, sp, HOOK_FRAME                  /* the site's stack pointer */
    lsr x3, x3, 3
    bfi x16, x3, EVENT_STACK_SHIFT, EVENT_STACK_BITS
.endif
1:  ldxr x3, [x1]
    cmp x3, x0
    b.ne 2f                                 /* the chunk is full, or a handler got there first */
    stxr w3, x16, [x1]
    cbnz w3, 1b
    add x0, x0, 8
    str x0, [x17, THREAD_CURSOR]
    str x2, [x17, THREAD_LAST_TICK]
    .cfi_remember_state
    LEAVE_HOOK
    ret
2:  .cfi_restore_state
    and x16, x16, (1 << EVENT_STACK_SHIFT) - 1
    LEAVE_HOOK
    b hook_slow
END \name
.endm

HOOK hook_cycles_enter, 0, 1
HOOK hook_cycles_exit, 0, 0
HOOK hook_sampled_enter, 1, 1
HOOK hook_sampled_exit, 1, 0

.macro SCRATCH_REGISTERS pair, single
    \pair x0, x1, [sp, 16]
    \pair x2, x3, [sp, 32]
    \pair x4, x5, [sp, 48]
    \pair x6, x7, [sp, 64]
    \pair x8, x9, [sp, 80]
    \pair x10, x11, [sp, 96]
    \pair x12, x13, [sp, 112]
    \pair x14, x15, [sp, 128]
    \single x18, [sp, 144]
.endm

/* Calls light code with x16, the site's stack pointer and the return address, and returns. */
.macro RUN_LIGHT function
    mov x17, x30
    OPEN_FRAME LIGHT_FRAME
    SCRATCH_REGISTERS stp, str
    mov x0, x16
    add x1, sp, LIGHT_FRAME
    mov x2, x17
    bl \function
    SCRATCH_REGISTERS ldp, ldr
    CLOSE_FRAME LIGHT_FRAME
    ret
.endm

LOCAL_FUNCTION hook_slow
    RUN_LIGHT event_from_site
END hook_slow

LOCAL_FUNCTION arch_branch_hook
    dmb ishld                               /* the module was made ready before its flag was set */
    RUN_LIGHT event_from_branch_site
END arch_branch_hook

.macro VALUE_HOOK name, function
LOCAL_FUNCTION \name
    OPEN_FRAME LIGHT_FRAME
    SCRATCH_REGISTERS stp, str
    mov x0, x16
    mov x1, x14
    mov x2, x15
    add x3, sp, LIGHT_FRAME
    bl \function
    SCRATCH_REGISTERS ldp, ldr
    CLOSE_FRAME LIGHT_FRAME
    ret
END \name
.endm

VALUE_HOOK arch_value_hook, capture_value
VALUE_HOOK hook_high_half, capture_high_half

/* Stores x15 in the slot at x1 and moves the cursor, x0. Or it goes to `taken`: the chunk is full,
 * or a handler got there first. */
.macro APPEND taken
0:  ldxr x3, [x1]
    cmp x3, x0
    b.ne \taken
    stxr w3, x15, [x1]
    cbnz w3, 0b
    add x0, x0, 8
    str x0, [x17, THREAD_CURSOR]
.endm

/* A number has no second word, so x15 is free. */
    .p2align 6
LOCAL_FUNCTION arch_number_hook
    stp x0, x1, [sp, -HOOK_FRAME]!
    .cfi_def_cfa_offset HOOK_FRAME
    stp x2, x3, [sp, 16]
    mrs x17, tpidr_el0
    adrp x0, :gottprel:this_thread
    ldr x0, [x0, :gottprel_lo12:this_thread]
    ldr x17, [x17, x0]
    ldp x0, x1, [x17, THREAD_OUTSIDE_START] /* and its size */
    add x2, sp, HOOK_FRAME                  /* the site's stack pointer */
    sub x2, x2, x0
    cmp x2, x1
    b.lo 3f                                 /* on another stack */
    ldp x2, x3, [x16, CAPTURE_MASK]         /* and the sign */
    and x14, x14, x2
    eor x14, x14, x3
    sub x14, x14, x3
    ldr x0, [x17, THREAD_CURSOR]
    ldr x1, [x17, THREAD_BASE]
    ldr x3, [x17, THREAD_FAST_GAP]
    cbz x3, 3f
    add x1, x1, w0, uxtw                    /* the slot */
    ldr x2, [x16, CAPTURE_WORD]
    cmp x14, w14, sxtw
    b.ne 2f
    orr x15, x2, x14, lsl VALUE_PAYLOAD_SHIFT
    APPEND 3f
1:  .cfi_remember_state
    LEAVE_HOOK
    ret
2:  .cfi_restore_state
    mov x15, CAPTURE_LOW_HALF_NOTE
    bfi x15, x14, 8, 32
    APPEND 3f
    add x1, x1, 8
    and x15, x14, -1 << VALUE_PAYLOAD_SHIFT
    orr x15, x15, x2
    orr x15, x15, VALUE_FORM_WIDE << VALUE_FORM_SHIFT
    APPEND 4f
    b 1b
3:  .cfi_remember_state
    LEAVE_HOOK
    b arch_value_hook
4:  .cfi_restore_state
    LEAVE_HOOK
    b hook_high_half
END arch_number_hook

/* A guest frame has no use for the stack pointer, so one hook serves both. */
.macro GUEST_CALL name, kind
FUNCTION \name
    adrp x17, guest_is_on
    ldrb w17, [x17, :lo12:guest_is_on]
    cbnz w17, 1f
0:  ret
1:  ubfiz w16, w0, EVENT_FUNCTION_SHIFT, EVENT_FUNCTION_BITS
    cbz w16, 0b
    orr w16, w16, \kind
    adrp x17, guest_hook
    ldr x17, [x17, :lo12:guest_hook]
    br x17
END \name
.endm

GUEST_CALL ftrace_enter, EVENT_ENTER
GUEST_CALL ftrace_exit, EVENT_EXIT

.macro REHEARSAL_STUB name, kind, hook
LOCAL_FUNCTION \name
    mov w16, (1 << EVENT_FUNCTION_SHIFT) | \kind
    mov x17, \hook
    br x17
END \name
.endm

REHEARSAL_STUB rehearsal_stub_enter, EVENT_ENTER, x0
REHEARSAL_STUB rehearsal_stub_exit, EVENT_EXIT, x1

/* void rehearse_hooks(void (*enter)(void), void (*exit)(void)) */
LOCAL_FUNCTION rehearse_hooks
    OPEN_FRAME 16
    mov w2, ARCH_REHEARSAL_EVENTS / 2
1:  bl rehearsal_stub_enter
    bl rehearsal_stub_exit
    subs w2, w2, 1
    b.ne 1b
    CLOSE_FRAME 16
    ret
END rehearse_hooks
