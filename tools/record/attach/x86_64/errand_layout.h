/* What errand.c puts on the thread's stack, and errand_code.S finds at its stack pointer. */
#ifndef FTRACE_RECORD_ATTACH_ERRAND_LAYOUT_H
#define FTRACE_RECORD_ATTACH_ERRAND_LAYOUT_H

#include "record/attach/script.h"

#define ERRAND_TOKEN 0
#define ERRAND_ERRNO_LOCATION 8
#define ERRAND_MASK 16         /* the signals that the program had blocked, */
#define ERRAND_HELD 24         /* and those that wait meanwhile */
#define ERRAND_INTERRUPTERS 32 /* those whose handlers end the thread's system call, */
#define ERRAND_SPARING_FLAG 40 /* unless they have this flag */
#define ERRAND_ENDED_RAX 48    /* the registers if one does */
#define ERRAND_ENDED_RIP 56
#define ERRAND_REST 64 /* a system call, or -1, and six arguments: the rest of a transfer */
#define ERRAND_SCRATCH 120
#define ERRAND_REGISTERS \
    184 /* the address of the words to pop: rax first, the flags and rip last */
#define ERRAND_SCRIPT 192
#define ERRAND_STATE (ERRAND_SCRIPT + SCRIPT_BYTES)

/* x87, SSE, AVX, AVX-512 and APX, which is all that libc may touch; and room for them. */
#define ERRAND_STATE_PARTS 0x800e7
#define ERRAND_STATE_BYTES 2688
#define ERRAND_POPPED_RIP 128
#define ERRAND_RED_ZONE 128

#endif
