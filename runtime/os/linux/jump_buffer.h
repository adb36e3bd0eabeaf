/* Reads the stack pointer out of a jmp_buf. glibc hides it there, in a way that is its own affair,
 * so that way is learnt from buffers that it fills, and checked on more. */
#ifndef FTRACE_JUMP_BUFFER_H
#define FTRACE_JUMP_BUFFER_H

#include <stdbool.h>
#include <stdint.h>

/* The first call learns. That cannot be at start-up, when a sanitizer's setjmp is not yet ready. */
bool jump_buffer_is_readable(void);
/* Only if it is. */
uintptr_t jump_buffer_stack(const void *buffer);

#endif
