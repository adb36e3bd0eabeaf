/* Calls for a thread of another process to make, and the data that they need. All of it is put on
 * that thread's stack, so it needs nothing more of us, and leaves nothing behind.
 *
 * Every operand is read from a cell when its call is made, so one call's result can be another's
 * argument. A call that fails does not end the script. */
#ifndef FTRACE_RECORD_ATTACH_SCRIPT_H
#define FTRACE_RECORD_ATTACH_SCRIPT_H

#define SCRIPT_BYTES 2048
#define SCRIPT_STACK_BYTES (256 << 10)
#define SCRIPT_SYSTEM_CALLS 4096 /* a "function" below this is the number of a system call */

/* A call is these cells' addresses. The list ends where `function` is 0. */
#define SCRIPT_CALL_FUNCTION 0
#define SCRIPT_CALL_ARGUMENTS 8
#define SCRIPT_CALL_RESULT 56
/* 0 for the thread's own. A call whose stack is an error is skipped. */
#define SCRIPT_CALL_STACK 64
#define SCRIPT_CALL_BYTES 72

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

/* The address, in the other process, of eight bytes of the script. */
typedef uint64_t cell;

struct script_call {
    cell function, arguments[6], result, stack;
};

/* Set `address`, and zero the rest. Calls fill it from the start, and data from the end. */
struct script {
    uint64_t address;
    size_t call_count, data_bytes;
    cell stack; /* for functions, between script_take_stack() and script_return_stack() */
    _Alignas(8) uint8_t bytes[SCRIPT_BYTES];
};

/* Returns where the copy will be. With no `data`, it is zeros. */
uint64_t script_add(struct script *script, const void *data, size_t size);
cell script_value(struct script *script, uint64_t value);

/* Returns the cell of the result: a new one, which holds -1 until then, unless one is given. */
cell script_call(struct script *script, struct script_call call);
#define SCRIPT_CALL(script, function, ...) \
    script_call(script,                    \
                (struct script_call){script_value(script, function), .arguments = {__VA_ARGS__}})

/* The thread's own stack may be a fiber's, or nearly full. */
void script_take_stack(struct script *script);
void script_return_stack(struct script *script);

#endif
#endif
