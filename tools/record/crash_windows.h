/* A trace says that a process was killed by one of Linux's signals. On Windows, that is the nearest
 * to the exception which its exit code names. */
#ifndef FTRACE_RECORD_CRASH_WINDOWS_H
#define FTRACE_RECORD_CRASH_WINDOWS_H

#include <limits.h>
#include <windows.h>

enum crash {
    CRASH_NONE,
    CRASH_INTERRUPT = 2,
    CRASH_INSTRUCTION = 4,
    CRASH_BREAKPOINT = 5,
    CRASH_OTHER = 6,
    CRASH_ARITHMETIC = 8,
    CRASH_MEMORY = 11,
};

static inline enum crash crash_of(DWORD code)
{
    switch (code) {
    case STATUS_CONTROL_C_EXIT:
        return CRASH_INTERRUPT;
    case STATUS_ILLEGAL_INSTRUCTION:
    case STATUS_PRIVILEGED_INSTRUCTION:
        return CRASH_INSTRUCTION;
    case STATUS_BREAKPOINT:
        return CRASH_BREAKPOINT;
    case STATUS_FLOAT_DENORMAL_OPERAND ... STATUS_INTEGER_OVERFLOW:
        return CRASH_ARITHMETIC;
    case STATUS_ACCESS_VIOLATION:
    case STATUS_IN_PAGE_ERROR:
    case STATUS_STACK_OVERFLOW:
        return CRASH_MEMORY;
    default: /* an error of the system's own, as against exit(-1) */
        return code >> 16 == 0xc000 ? CRASH_OTHER : CRASH_NONE;
    }
}

/* As a trace holds it, where no exit code is negative. */
static inline int crash_status(DWORD code)
{
    return crash_of(code) ? -(int)crash_of(code) : (int)min(code, INT_MAX);
}

#endif
