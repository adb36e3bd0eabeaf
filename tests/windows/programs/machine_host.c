/* All of a runtime that machine.ml needs. Like OCaml's own, its assembly has no unwind table. */
#include <windows.h>

static void *state[256], *heap[256];
void enter_ocaml(void *state, void *heap);

__asm__(".text; .globl enter_ocaml; enter_ocaml:\n"
        "push %rbx; push %rbp; push %rdi; push %rsi; push %r12; push %r13; push %r14; push %r15\n"
        "sub $8, %rsp; mov %rcx, %r14; mov %rdx, %r15; xor %ebp, %ebp; call camlMachine__entry\n"
        "add $8, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rsi; pop %rdi; pop %rbp; pop %rbx; ret\n"
        ".globl caml_fresh_oo_id; caml_fresh_oo_id: mov $1, %eax; ret\n"
        ".globl caml_alloc2; caml_alloc2: sub $24, %r15; ret\n"
        ".globl caml_curry2, caml_curry13, caml_call_gc\n"
        "caml_curry2: caml_curry13: caml_call_gc: ud2\n");

static ULONGLONG user_ms(void)
{
    FILETIME created, exited, kernel, user;
    GetThreadTimes(GetCurrentThread(), &created, &exited, &kernel, &user);
    return user.dwLowDateTime / 10000;
}

int main(void)
{
    /* The array needs a frame pointer, which OCaml's code does not keep. */
    volatile char room[GetCurrentThreadId() % 16 + 1];
    for (room[0] = 0; user_ms() < 500;)
        enter_ocaml(state, heap + ARRAYSIZE(heap));
    return room[0];
}
