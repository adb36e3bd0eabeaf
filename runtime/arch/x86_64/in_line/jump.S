/* Each stand-in tells stand_ins.c, and then jumps to the real function with every argument kept. */
#include "asm.h"
#include "stand_ins.h"

LOCAL_FUNCTION stand_in
    SAVE rdi, rsi, rdx, rcx, r8, r9, rax
    mov %rdi, %rsi
    mov %r11d, %edi
    call stand_in_called
    mov %rax, %r11
    RESTORE rax, r9, r8, rcx, rdx, rsi, rdi
    jmp *%r11
END stand_in

.macro STAND_IN name
FUNCTION \name
    endbr64
    mov $which, %r11d
    jmp stand_in
END \name
    .set which, which + 1
.endm

    .set which, 0
#define X(name) STAND_IN name;
IN_LINE_STAND_INS(X)
