/* A context switch of the kind that VMs and servers write for themselves. */
#include <stddef.h>

/* Saves the stack pointer in `*from`, and goes on where `to` was saved. */
#ifdef _WIN32
__attribute__((sysv_abi))
#endif
void switch_stacks(void **from, void *to);
/* A place to switch to, that begins `function` on the stack. The function must never return. */
void *prepare_stack(void *stack, size_t size, void (*function)(void));
