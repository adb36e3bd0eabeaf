/* Keeps the vector and floating-point state around a call, under either calling convention. */
/* clang-format off */

#define LEGACY_AREA 512
#define XSAVE_HEADER 64

/* `area` holds saved_state_size bytes aligned to 64, and survives the call. Changes %rax and %rdx. */
.macro CALL_SAVING_STATE function, area
    mov saved_state_mask(%rip), %eax
    xor %edx, %edx
    test %eax, %eax
    jz 1f
    .set offset, 0
    .rept XSAVE_HEADER / 8
    mov %rdx, LEGACY_AREA + offset(\area)
    .set offset, offset + 8
    .endr
    xsave64 (\area)
    call *\function
    mov saved_state_mask(%rip), %eax
    xor %edx, %edx
    xrstor64 (\area)
    jmp 2f
1:  fxsave64 (\area)
    call *\function
    fxrstor64 (\area)
2:
.endm
