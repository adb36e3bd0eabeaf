/* void arch_call_saving_state(void (*function)(void *), void *argument)
 *
 * A system call discards all that SVE adds to the vector registers, and leaves SME's streaming
 * mode, in which ordinary vector code may not run. It keeps SME's tiles, and so does libc. */
#include "asm.h"

#define ALL_32 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
    23, 24, 25, 26, 27, 28, 29, 30, 31
#define ALL_16 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

/* Spelled for assemblers that lack SME. */
#define SVCR s3_3_c4_c2_2
#define STOP_STREAMING .inst 0xd503427f
#define START_STREAMING .inst 0xd503437f

#define FRAME 32
/* Touched now, while a stack overflow can still reach the program's own handler. */
#define HEAVY_STACK 1024

    .arch armv8-a+sve

.macro NEON move
    .irp n, ALL_32
    \move q\n, [sp, \n * 16]
    .endr
.endm

/* Three vector lengths for the predicates and the first-fault register, and the vectors above. */
.macro SVE move
    addvl x9, sp, 3
    .irp n, ALL_32
    \move z\n, [x9, \n, mul vl]
    .endr
    .irp n, ALL_16
    \move p\n, [sp, \n, mul vl]
    .endr
.endm

.macro MAKE_SVE_ROOM
    addvl sp, sp, -32
    addvl sp, sp, -3
.endm

.macro CALL_FUNCTION
    sub x9, sp, HEAVY_STACK
    ldrb wzr, [x9]
    blr x2
.endm

LOCAL_FUNCTION arch_call_saving_state
    OPEN_FRAME FRAME
    mrs x9, fpsr
    str x9, [x29, 16]
    mov x2, x0
    mov x0, x1
    adrp x9, has_sme
    ldrb w9, [x9, :lo12:has_sme]
    cbz w9, 1f
    mrs x9, SVCR
    tbnz x9, 0, .Lstreaming
1:  adrp x9, has_sve
    ldrb w9, [x9, :lo12:has_sve]
    cbnz w9, .Lsve

    sub sp, sp, 32 * 16
    NEON str
    CALL_FUNCTION
    NEON ldr
    b .Ldone

.Lstreaming:
    MAKE_SVE_ROOM
    SVE str
    STOP_STREAMING
    CALL_FUNCTION
    START_STREAMING
    SVE ldr
    b .Ldone

.Lsve:
    MAKE_SVE_ROOM
    SVE str
    rdffr p0.b
    str p0, [sp, 16, mul vl]
    CALL_FUNCTION
    ldr p0, [sp, 16, mul vl]
    wrffr p0.b
    SVE ldr

.Ldone:
    ldr x9, [x29, 16]
    msr fpsr, x9
    CLOSE_FRAME FRAME
    ret
END arch_call_saving_state
