/* The hooks of the sampled clock, which write to the tape as tape.h describes. Sites do not come
 * here: stubs.c gives each stub these instructions, with the offsets and the events as constants. */
#include "arch_inline.h"
#include "asm.h"
#include "event_layout.h"
#include "thread_layout.h"

/* Needs the offsets of this_thread in %rsi and of tape_head in %rdi, and changes %rax. */
.macro APPEND event, is_entry, slow
    mov %fs:(%rsi), %rax
    mov THREAD_TAPE_CLOCK(%rax), %rax
    mov %fs:(%rax), %rax
    add %fs:TAPE_GUARD(%rdi), %rax
    cmp %fs:TAPE_TICK(%rdi), %rax
    jne \slow
    mov %rsp, %fs:TAPE_GUARD(%rdi)
    mov %fs:TAPE_CURSOR(%rdi), %rax
    cmp %fs:TAPE_LIMIT(%rdi), %rax
    jae \slow\()_guarded
.if \is_entry
    mov %esp, 4 * TAPE_EVENTS(%rax)
.else
    prefetchw TAPE_PREFETCH(%rax)
.endif
    movl $0, 4(%rax)
    movl \event, (%rax)
    add $4, %rax
    mov %rax, %fs:TAPE_CURSOR(%rdi)
    movq $0, %fs:TAPE_GUARD(%rdi)
.endm

.macro FIND_HEAD
    mov this_thread@gottpoff(%rip), %rsi
    mov tape_head@gottpoff(%rip), %rdi
.endm

/* For ftrace_enter() and ftrace_exit(), whose callers keep nothing in these registers. */
LOCAL_FUNCTION hook_sampled_exit
    .cfi_def_cfa_offset 16
    mov %edi, %edx
    FIND_HEAD
    APPEND %edx, 0, .Lguest
    .cfi_remember_state
    pop %rax
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_restore_state
.Lguest_guarded:
    movq $0, %fs:TAPE_GUARD(%rdi)
.Lguest:
    jmp hook_slow
END hook_sampled_exit

    .globl hook_sampled_enter
    .hidden hook_sampled_enter
    .set hook_sampled_enter, hook_sampled_exit

.macro REHEARSAL_STUB name, kind
LOCAL_FUNCTION \name
    SAVE rax
    APPEND $(1<<EVENT_FUNCTION_SHIFT|\kind), (\kind==EVENT_ENTER), .L\name
.L\name\()_guarded:
.L\name:
    RESTORE rax
    ret
END \name
.endm

REHEARSAL_STUB rehearsal_tape_enter, EVENT_ENTER
REHEARSAL_STUB rehearsal_tape_exit, EVENT_EXIT

LOCAL_FUNCTION rehearse_tape
    FIND_HEAD
    mov $ARCH_REHEARSAL_EVENTS / 2, %ecx
1:  call rehearsal_tape_enter
    call rehearsal_tape_exit
    dec %ecx
    jnz 1b
    ret
END rehearse_tape
