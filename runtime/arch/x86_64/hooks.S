/* A site that is on calls a stub, which pushes its word and jumps to a hook. Hooks keep every
 * register but the flags. event_layout.h says why a signal at any instruction does no harm. */
#include "arch_inline.h"
#include "arguments/capture_layout.h"
#include "asm.h"
#include "event_layout.h"
#include "thread_layout.h"
#include "value_layout.h"

.macro HOOK name, is_entry
    .text
    .p2align 6
LOCAL_FUNCTION \name
    .cfi_def_cfa_offset 16
    SAVE rax, rcx, rdx, rsi, rdi
    mov this_thread@gottpoff(%rip), %rsi
    mov %fs:(%rsi), %rsi
    lea 56(%rsp), %rax                      /* the site's stack pointer */
    sub THREAD_OUTSIDE_START(%rsi), %rax
    cmp THREAD_OUTSIDE_SIZE(%rsi), %rax
    jb 1f                                   /* on another stack */
    mov THREAD_CURSOR(%rsi), %rcx
    mov %ecx, %edi
    add THREAD_BASE(%rsi), %rdi             /* the slot */
    rdtsc
    shl $32, %rdx
    or %rax, %rdx
    mov %rdx, %rax
    sub THREAD_LAST_TICK(%rsi), %rax
    cmp THREAD_FAST_GAP(%rsi), %rax
    jae 1f                                  /* a long gap, a step back, or not this hook's job */
    mov %rcx, %rax
    mov %rdx, %rcx
    shl $EVENT_TIME_SHIFT, %rdx
    or 40(%rsp), %rdx
.if \is_entry
    SAVE rbx
    lea 64(%rsp), %ebx                      /* the site's stack pointer */
    and $-8, %ebx                           /* which need not be aligned */
    shl $32 - EVENT_STACK_BITS - 3, %ebx
    shl $EVENT_TIME_SHIFT - 32, %rbx
    or %rbx, %rdx
    RESTORE rbx
.endif
    cmpxchg %rdx, (%rdi)
    jne 1f                                  /* the chunk is full, or a handler got there first */
    add $8, %rax
    mov %rax, THREAD_CURSOR(%rsi)
    mov %rcx, THREAD_LAST_TICK(%rsi)
    .cfi_remember_state
    RESTORE rdi, rsi, rdx, rcx, rax
    lea 8(%rsp), %rsp
    .cfi_adjust_cfa_offset -8
    ret
1:  .cfi_restore_state
    RESTORE rdi, rsi, rdx, rcx, rax
    jmp hook_slow
END \name
.endm

HOOK hook_cycles_enter, 1
HOOK hook_cycles_exit, 0

/* Calls light code, with the word, the site's stack pointer and the return address. */
.macro CALL_LIGHT
    SAVE rbp
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    and $-16, %rsp
    mov 8(%rbp), %edi
    lea 24(%rbp), %rsi
    mov 16(%rbp), %rdx
.endm

.macro RETURN_FROM_LIGHT
    lea -72(%rbp), %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    .cfi_def_cfa_register %rsp
    RESTORE rbp
    lea 8(%rsp), %rsp
    .cfi_adjust_cfa_offset -8
    ret
.endm

LOCAL_FUNCTION hook_slow
    .cfi_def_cfa_offset 16
    CALL_LIGHT
    call event_from_site
    RETURN_FROM_LIGHT
END hook_slow

LOCAL_FUNCTION arch_branch_hook
    endbr64
    push $0
    .cfi_adjust_cfa_offset 8
    CALL_LIGHT
    movslq 1(%rdx), %rdi                    /* the operand of the `test` that follows the call */
    lea 5(%rdx, %rdi), %rdi
    call event_from_branch_site
    RETURN_FROM_LIGHT
END arch_branch_hook

.macro VALUE_HOOK name, function
LOCAL_FUNCTION \name
    endbr64
    push %rdx                               /* the second word, in place of a stub's */
    .cfi_adjust_cfa_offset 8
    CALL_LIGHT
    mov %rsi, %rcx
    mov 8(%rbp), %rdx
    mov %rax, %rsi
    mov %r11, %rdi
    call \function
    RETURN_FROM_LIGHT
END \name
.endm

VALUE_HOOK arch_value_hook, capture_value
VALUE_HOOK hook_high_half, capture_high_half

    .p2align 6
LOCAL_FUNCTION arch_number_hook
    endbr64
    SAVE rax, rcx, rdx, rsi, rdi
    mov CAPTURE_MASK(%r11), %rdx
    and %rax, %rdx
    xor CAPTURE_SIGN(%r11), %rdx
    sub CAPTURE_SIGN(%r11), %rdx
    mov this_thread@gottpoff(%rip), %rsi
    mov %fs:(%rsi), %rsi
    lea 48(%rsp), %rax                      /* the site's stack pointer */
    sub THREAD_OUTSIDE_START(%rsi), %rax
    cmp THREAD_OUTSIDE_SIZE(%rsi), %rax
    jb 2f                                   /* on another stack */
    mov THREAD_CURSOR(%rsi), %rax
    mov %eax, %edi
    add THREAD_BASE(%rsi), %rdi             /* the slot */
    cmpq $0, THREAD_FAST_GAP(%rsi)
    je 2f
    movslq %edx, %rcx
    cmp %rdx, %rcx
    jne 1f
    shl $VALUE_PAYLOAD_SHIFT, %rdx
    or CAPTURE_WORD(%r11), %rdx
    cmpxchg %rdx, (%rdi)
    jne 2f                                  /* the chunk is full, or a handler got there first */
0:  add $8, %rax
    mov %rax, THREAD_CURSOR(%rsi)
    .cfi_remember_state
    RESTORE rdi, rsi, rdx, rcx, rax
    ret
1:  .cfi_restore_state
    mov %edx, %ecx
    xor %rcx, %rdx                          /* the high half, where a payload goes */
    shl $8, %rcx
    or $CAPTURE_LOW_HALF_NOTE, %rcx
    cmpxchg %rcx, (%rdi)
    jne 2f
    add $8, %rax
    mov %rax, THREAD_CURSOR(%rsi)
    or CAPTURE_WORD(%r11), %rdx
    or $VALUE_FORM_WIDE << VALUE_FORM_SHIFT, %rdx
    cmpxchg %rdx, 8(%rdi)
    je 0b
    .cfi_remember_state
    RESTORE rdi, rsi, rdx, rcx, rax
    jmp hook_high_half
2:  .cfi_restore_state
    RESTORE rdi, rsi, rdx, rcx, rax
    jmp arch_value_hook
END arch_number_hook

.macro GUEST_CALL name, kind, hook
FUNCTION \name
    endbr64
    cmpb $0, guest_is_on(%rip)
    jne 1f
0:  ret
1:  and $EVENT_FUNCTION_LIMIT - 1, %edi
    jz 0b
    lea \kind(, %rdi, 1 << EVENT_FUNCTION_SHIFT), %edi
    push %rdi
    .cfi_adjust_cfa_offset 8
    jmp *\hook(%rip)
END \name
.endm

/* A guest frame has no use for the stack pointer, so one hook serves both. */
GUEST_CALL ftrace_enter, EVENT_ENTER, guest_hook
GUEST_CALL ftrace_exit, EVENT_EXIT, guest_hook

LOCAL_FUNCTION rehearsal_stub_enter
    push $1 << EVENT_FUNCTION_SHIFT | EVENT_ENTER
    .cfi_adjust_cfa_offset 8
    jmp *%rdi
END rehearsal_stub_enter

LOCAL_FUNCTION rehearsal_stub_exit
    push $1 << EVENT_FUNCTION_SHIFT | EVENT_EXIT
    .cfi_adjust_cfa_offset 8
    jmp *%rsi
END rehearsal_stub_exit

/* void rehearse_hooks(void (*enter)(void), void (*exit)(void)) */
LOCAL_FUNCTION rehearse_hooks
    mov $ARCH_REHEARSAL_EVENTS / 2, %ecx
1:  call rehearsal_stub_enter
    call rehearsal_stub_exit
    dec %ecx
    jnz 1b
    ret
END rehearse_hooks

/* void rehearse_stubs(void (*enter)(void), void (*exit)(void)) */
LOCAL_FUNCTION rehearse_stubs
    mov $ARCH_REHEARSAL_EVENTS / 2, %ecx
1:  call *%rdi
    call *%rsi
    dec %ecx
    jnz 1b
    ret
END rehearse_stubs
