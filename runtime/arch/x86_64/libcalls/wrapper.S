/* libcalls/layout.h has the design. This code changes %r10, as the loader's lazy binding does, and
 * no other register: mold's PLT has an argument for the loader in %r11. */
#include "asm.h"
#include "libcalls/layout.h"

#define SITE .byte 0xa9, 0, 0, 0, 0
#define AT(offset) .org wrapper_template + offset, 0x90
#define FIELD(offset) .Lwrapper + offset(%rip)

LOCAL_FUNCTION wrapper_template
.Lwrapper:
    .fill WRAPPER_ENTRY_SITE, 1, 0x2e
    SITE
    cmpb $0xa9, .Lexit(%rip)
    je .Lgo
    lea .Lexit(%rip), %r10
    jmp *FIELD(WRAPPER_CALL)
    AT(WRAPPER_GUARD)
    mov FIELD(WRAPPER_GUARD_END), %r10
    cmp %r10, (%rsp)
    jb .Lwrapper
.Lgo:
    mov FIELD(WRAPPER_SLOT), %r10
    jmp *(%r10)
.Lobserved_exit:
    lea .Lexit(%rip), %r10
    jmp *FIELD(WRAPPER_LEAVE)
    AT(WRAPPER_EXIT_SITE)
.Lexit:
    SITE
    ret
    AT(WRAPPER_CODE)
END wrapper_template

/* Calls light code with %r10, the registers as they were, and the return address. Those are the
 * arguments in order, and then the result. It leaves the flags as `test %al, %al` does. */
.macro CALL_LIGHT function
    SAVE rbp
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi
    push %\register
    .endr
    mov %r10, %rdi
    mov %rsp, %rsi
    mov 8(%rbp), %rdx
    and $-16, %rsp
    call \function
    test %al, %al
    lea -72(%rbp), %rsp
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
    pop %\register
    .endr
    .cfi_def_cfa_register %rsp
    RESTORE rbp
.endm

LOCAL_FUNCTION wrapper_leave_observed
    CALL_LIGHT wrappers_tell_return
    jmp *%r10
END wrapper_leave_observed

LOCAL_FUNCTION wrapper_call_observed
    CALL_LIGHT wrappers_tell_entry
    sub $.Lexit - .Lobserved_exit, %r10
    jmp wrapper_call
END wrapper_call_observed

/* With the stack as at the function's entry, and a wrapper's exit in %r10. */
LOCAL_FUNCTION wrapper_call
    mov %rax, -8(%rsp)
    mov %rcx, -16(%rsp)
    mov (%rsp), %rcx
    imul $LANDING_HASH_FACTOR, %ecx, %eax
    shr $32 - LANDING_HASH_BITS, %eax
    shl $4, %eax
    add .Lfirst_record(%rip), %rax
1:  cmp %rcx, (%rax)
    jne 2f
    cmp %r10, 8(%rax)
    jne 2f
    lea landing_code(%rip), %rcx
    sub .Lfirst_record(%rip), %rcx
    add %rax, %rcx
    mov %rcx, -24(%rsp)
    mov -8(%rsp), %rax
    mov -16(%rsp), %rcx
    and $-WRAPPER_SIZE, %r10
    add $.Lgo - .Lwrapper, %r10
    .cfi_remember_state
    add $8, %rsp
    .cfi_def_cfa_offset 1                   /* as for a landing */
    .cfi_escape 0x10, 16, 2, 0x77, 0x78     /* the return address is still at -8(%rsp) */
    .cfi_escape 0x16, 7, 2, 0x77, 0
    jmp *-32(%rsp)
    .cfi_restore_state
2:  add $LANDING_SIZE, %rax
    cmpq $0, -LANDING_SIZE(%rax)
    jne 1b
    mov -8(%rsp), %rax
    mov -16(%rsp), %rcx
    CALL_LIGHT landings_add
    jnz wrapper_call
    /* With no landing, the call ends before the function begins. */
    and $-WRAPPER_SIZE, %r10
    add $.Lexit - .Lwrapper, %r10
    call *%r10
    sub $.Lexit - .Lgo, %r10
    jmp *%r10
END wrapper_call

/* A landing's frame is empty until it pushes. libgcc tells frames apart by their CFA, and would take
 * an empty one for its caller, so the CFA is a byte too high and the stack pointer has a rule. */
#define DW_AT_LANDING 0x80, 0, 0x09, 0xf0, 0x1a                 /* %rip & -16 */
#define DW_STACK 0x77, 0, 0x80, 0, 0x3f, 0x1a, 0x39, 0x2a, 0x33, 0x24, 0x22 /* %rsp + pushed */

    .p2align 4
LOCAL_FUNCTION landing_code
    .cfi_escape 0x0f, 13, DW_STACK, 0x23, 1
    .cfi_escape 0x16, 7, 11, DW_STACK
    /* The return address is where the operand of the `push` leads. */
    .cfi_escape 0x10, 16, 13, DW_AT_LANDING, 0x12, 0x23, 5, 0x94, 4, 0x22, 0x23, 9
    .set record, 0
    .rept LANDINGS
    call *%r10
    push .Lrecords + record(%rip)
    jmp *.Lrecords + record + 8(%rip)
    int3
    .set record, record + LANDING_SIZE
    .endr
END landing_code

    .section .data.rel.ro, "aw"
    .p2align 3
.Lfirst_record:
    .quad .Lrecords

    .bss
    .p2align 4
    .globl landings
    .hidden landings
landings:
.Lrecords:
    .skip LANDINGS * LANDING_SIZE
