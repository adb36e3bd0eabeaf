/* Assembler macros for a function that stands in for another, and leaves no frame of its own. */
/* clang-format off */

/* Goes on, with every argument kept, to decide(which, arguments, caller's stack, caller). */
.macro DISPATCHER name, decide
LOCAL_FUNCTION \name
    SAVE rax, r9, r8, rcx, rdx, rsi, rdi
    mov %r11d, %edi
    mov %rsp, %rsi
    lea 64(%rsp), %rdx
    mov 56(%rsp), %rcx
    call \decide
    mov %rax, %r11
    RESTORE rdi, rsi, rdx, rcx, r8, r9, rax
    jmp *%r11
END \name
.endm

/* Each has the next number, from the symbol `which`. */
.macro STAND_IN name, dispatcher
FUNCTION \name
    endbr64
    mov $which, %r11d
    jmp \dispatcher
END \name
    .set which, which + 1
.endm
