/* Stand-ins for the functions in interposed.h. Each tells os/linux/interposers.c, and then jumps to
 * the real one, leaving no frame of its own for a setjmp to save. */
#include "asm.h"
#include "os/linux/interposed.h"

/* Goes on to interposed_call(which, arguments, caller's stack, caller). */
LOCAL_FUNCTION interpose
    mov x17, x30
    OPEN_FRAME 80
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov w0, w16
    add x1, sp, 16
    add x2, sp, 80
    mov x3, x17
    bl interposed_call
    mov x16, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    CLOSE_FRAME 80
    br x16
END interpose

.macro STAND_IN name
FUNCTION \name
    mov w16, which
    b interpose
END \name
    .set which, which + 1
.endm

    .set which, 0
#define X(name, kind) STAND_IN INTERPOSED_NAME(name);
INTERPOSED(X)
INTERPOSED_VERSIONS

/* Where a function given to makecontext() returns. glibc keeps uc_link in x19. */
LOCAL_FUNCTION fiber_bottom
    .cfi_undefined x30
    nop                                     /* unwinders look just before a return address */
    .globl fiber_return
    .hidden fiber_return
fiber_return:
    mov x0, x19
    bl interposed_fiber_ends
    ret x0                                  /* glibc expects a return, and has no landing pad */
END fiber_bottom

/* uintptr_t linux_stack_saved_by(void *buffer, int (*setjmp)(void *), size_t depth) */
LOCAL_FUNCTION linux_stack_saved_by
    OPEN_FRAME 16
    sub sp, sp, x2
    blr x1
    mov x0, sp
    CLOSE_FRAME 16
    ret
END linux_stack_saved_by
