	.file	"abi_1.c"
	.text
	.ifndef .Lftrace_module
.pushsection .bss.__ftrace_state,"awG",@nobits,__ftrace_state,comdat
.balign 8
.weak __ftrace_state
.hidden __ftrace_state
.type __ftrace_state,@object
__ftrace_state: .zero 24
.size __ftrace_state,.-__ftrace_state
.popsection
.pushsection ftrace_sites,"aG",@progbits,__ftrace_state,comdat
.balign 4
.Lftrace_anchor: .long 0
.popsection
.hidden __start_ftrace_functions
.hidden __stop_ftrace_functions
.pushsection .note.ftrace,"aG",@note,__ftrace_state,comdat
.balign 4
.long 7, 20, 1
.asciz "ftrace"
.balign 4
.Lftrace_module: .long 1
.long __start_ftrace_functions-., __stop_ftrace_functions-.
.long .Lftrace_anchor-., __ftrace_state-.
.popsection
.weak __ftrace_register
.pushsection .text.__ftrace_module,"axG",@progbits,__ftrace_state,comdat
.balign 4
.type __ftrace_register_module,@function
__ftrace_register_module:
.cfi_startproc
.byte 0xf3,0x0f,0x1e,0xfa
.byte 0x48,0x8b,0x05
.long __ftrace_register@GOTPCREL-4
.byte 0x48,0x85,0xc0, 0x74,9
.byte 0x48,0x8d,0x3d
.long .Lftrace_module-4-.
.byte 0xff,0xe0, 0xc3
.cfi_endproc
.size __ftrace_register_module,.-__ftrace_register_module
.popsection
.pushsection .init_array.00000,"awG",@init_array,__ftrace_state,comdat
.balign 8
.quad __ftrace_register_module
.popsection
.weak __ftrace_unregister
.pushsection .text.__ftrace_module,"axG",@progbits,__ftrace_state,comdat
.balign 4
.type __ftrace_unregister_module,@function
__ftrace_unregister_module:
.cfi_startproc
.byte 0xf3,0x0f,0x1e,0xfa
.byte 0x48,0x8b,0x05
.long __ftrace_unregister@GOTPCREL-4
.byte 0x48,0x85,0xc0, 0x74,9
.byte 0x48,0x8d,0x3d
.long .Lftrace_module-4-.
.byte 0xff,0xe0, 0xc3
.cfi_endproc
.size __ftrace_unregister_module,.-__ftrace_unregister_module
.popsection
.pushsection .fini_array.00000,"awG",@fini_array,__ftrace_state,comdat
.balign 8
.quad __ftrace_unregister_module
.popsection
.endif
	.ifndef __ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1
.pushsection .rodata.str1.1,"aMS",@progbits,1
.L__ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1_name: .asciz "main"
.L__ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1_short: .asciz "main"
.L__ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1_file: .asciz "./abi_1.c"
.popsection
.pushsection ftrace_functions,"aR",@progbits
.balign 16
.weak __ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1
.hidden __ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1
__ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1: .long .L__ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1_name-., .L__ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1_short-., .L__ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1_file-., 28
.popsection
.endif
	.ifndef __ftrace_89213965dc1707bae642ad6ddf0cb04d
.pushsection .rodata.str1.1,"aMS",@progbits,1
.L__ftrace_89213965dc1707bae642ad6ddf0cb04d_name: .asciz "work"
.L__ftrace_89213965dc1707bae642ad6ddf0cb04d_short: .asciz "work"
.L__ftrace_89213965dc1707bae642ad6ddf0cb04d_file: .asciz "./abi_1.c"
.popsection
.pushsection ftrace_functions,"aR",@progbits
.balign 16
.weak __ftrace_89213965dc1707bae642ad6ddf0cb04d
.hidden __ftrace_89213965dc1707bae642ad6ddf0cb04d
__ftrace_89213965dc1707bae642ad6ddf0cb04d: .long .L__ftrace_89213965dc1707bae642ad6ddf0cb04d_name-., .L__ftrace_89213965dc1707bae642ad6ddf0cb04d_short-., .L__ftrace_89213965dc1707bae642ad6ddf0cb04d_file-., 21
.popsection
.endif
	.ifndef __ftrace_deb9476ff3df19b791d72e6643630f6c
.pushsection .rodata.str1.1,"aMS",@progbits,1
.L__ftrace_deb9476ff3df19b791d72e6643630f6c_name: .asciz "middle"
.L__ftrace_deb9476ff3df19b791d72e6643630f6c_short: .asciz "middle"
.L__ftrace_deb9476ff3df19b791d72e6643630f6c_file: .asciz "./abi_1.c"
.popsection
.pushsection ftrace_functions,"aR",@progbits
.balign 16
.weak __ftrace_deb9476ff3df19b791d72e6643630f6c
.hidden __ftrace_deb9476ff3df19b791d72e6643630f6c
__ftrace_deb9476ff3df19b791d72e6643630f6c: .long .L__ftrace_deb9476ff3df19b791d72e6643630f6c_name-., .L__ftrace_deb9476ff3df19b791d72e6643630f6c_short-., .L__ftrace_deb9476ff3df19b791d72e6643630f6c_file-., 13
.popsection
.endif
	.ifndef __ftrace_d3b56487cf4035ab38b626c6a6abc9ac
.pushsection .rodata.str1.1,"aMS",@progbits,1
.L__ftrace_d3b56487cf4035ab38b626c6a6abc9ac_name: .asciz "leaf"
.L__ftrace_d3b56487cf4035ab38b626c6a6abc9ac_short: .asciz "leaf"
.L__ftrace_d3b56487cf4035ab38b626c6a6abc9ac_file: .asciz "./abi_1.c"
.popsection
.pushsection ftrace_functions,"aR",@progbits
.balign 16
.weak __ftrace_d3b56487cf4035ab38b626c6a6abc9ac
.hidden __ftrace_d3b56487cf4035ab38b626c6a6abc9ac
__ftrace_d3b56487cf4035ab38b626c6a6abc9ac: .long .L__ftrace_d3b56487cf4035ab38b626c6a6abc9ac_name-., .L__ftrace_d3b56487cf4035ab38b626c6a6abc9ac_short-., .L__ftrace_d3b56487cf4035ab38b626c6a6abc9ac_file-., 8
.popsection
.endif
	.p2align 4
	.type	middle, @function
middle:
.LFB2:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	/* ftrace 0p __ftrace_deb9476ff3df19b791d72e6643630f6c */
7301: .byte 0xa9
.long __ftrace_deb9476ff3df19b791d72e6643630f6c+0-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	/* ftrace 0p __ftrace_d3b56487cf4035ab38b626c6a6abc9ac */
7301: .byte 0xa9
.long __ftrace_d3b56487cf4035ab38b626c6a6abc9ac+0-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	movl	sink(%rip), %eax
	addl	$1, %eax
	movl	%eax, sink(%rip)
	/* ftrace 1p __ftrace_d3b56487cf4035ab38b626c6a6abc9ac */
7301: .byte 0xa9
.long __ftrace_d3b56487cf4035ab38b626c6a6abc9ac+1-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	/* ftrace 0p __ftrace_d3b56487cf4035ab38b626c6a6abc9ac */
7301: .byte 0xa9
.long __ftrace_d3b56487cf4035ab38b626c6a6abc9ac+0-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	movl	sink(%rip), %eax
	addl	$1, %eax
	movl	%eax, sink(%rip)
	/* ftrace 1p __ftrace_d3b56487cf4035ab38b626c6a6abc9ac */
7301: .byte 0xa9
.long __ftrace_d3b56487cf4035ab38b626c6a6abc9ac+1-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	cmpq	$0, new_leaf@GOTPCREL(%rip)
	je	.L2
	call	new_leaf@PLT
.L2:
	/* ftrace 1p __ftrace_deb9476ff3df19b791d72e6643630f6c */
7301: .byte 0xa9
.long __ftrace_deb9476ff3df19b791d72e6643630f6c+1-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	addq	$8, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE2:
	.size	middle, .-middle
	.p2align 4
	.type	work, @function
work:
.LFB3:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rdi, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
	subq	$8, %rsp
	.cfi_def_cfa_offset 32
	/* ftrace 0p __ftrace_89213965dc1707bae642ad6ddf0cb04d */
7301: .byte 0xa9
.long __ftrace_89213965dc1707bae642ad6ddf0cb04d+0-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	movl	$300000, %ebx
	.p2align 4,,10
	.p2align 3
.L9:
	call	middle
	subl	$1, %ebx
	jne	.L9
	/* ftrace 1p __ftrace_89213965dc1707bae642ad6ddf0cb04d */
7301: .byte 0xa9
.long __ftrace_89213965dc1707bae642ad6ddf0cb04d+1-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	addq	$8, %rsp
	.cfi_def_cfa_offset 24
	movq	%rbp, %rax
	popq	%rbx
	.cfi_restore 3
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_restore 6
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3:
	.size	work, .-work
	.section	.text.startup,"ax",@progbits
	.p2align 4
	.globl	main
	.type	main, @function
main:
.LFB4:
	.cfi_startproc
	pushq	%rbx
	.cfi_def_cfa_offset 16
	.cfi_offset 3, -16
	subq	$16, %rsp
	.cfi_def_cfa_offset 32
	/* ftrace 0p __ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1 */
7301: .byte 0xa9
.long __ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1+0-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	xorl	%ecx, %ecx
	leaq	8(%rsp), %rdi
	leaq	work(%rip), %rdx
	xorl	%esi, %esi
	call	pthread_create@PLT
	/* ftrace 0p __ftrace_89213965dc1707bae642ad6ddf0cb04d */
7301: .byte 0xa9
.long __ftrace_89213965dc1707bae642ad6ddf0cb04d+0-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	movl	$300000, %ebx
	.p2align 4,,10
	.p2align 3
.L13:
	call	middle
	subl	$1, %ebx
	jne	.L13
	/* ftrace 1p __ftrace_89213965dc1707bae642ad6ddf0cb04d */
7301: .byte 0xa9
.long __ftrace_89213965dc1707bae642ad6ddf0cb04d+1-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	movq	8(%rsp), %rdi
	xorl	%esi, %esi
	call	pthread_join@PLT
	/* ftrace 1p __ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1 */
7301: .byte 0xa9
.long __ftrace_a64f1e9d74e94d4d905ed8f9f10a2cd1+1-4-.
.pushsection ftrace_sites,"a?",@progbits
.balign 4
7302: .long 7301b-.
.popsection
.reloc 7301b, R_X86_64_NONE, 7302b
	addq	$16, %rsp
	.cfi_def_cfa_offset 16
	popq	%rbx
	.cfi_restore 3
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE4:
	.size	main, .-main
	.local	sink
	.comm	sink,4,4
	.weak	new_leaf
	.section	.note.GNU-stack,"",@progbits
