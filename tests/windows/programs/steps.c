/* Single-steps through sites and the runtime. At each instruction, the system's unwinder must find
 * its way back to main. */
#include <stdio.h>
#include <windows.h>

#define UNTRACED __attribute__((no_instrument_function))
enum { TRAP_FLAG = 0x100 };

static void *volatile return_to_main;
static volatile int is_stepping, steps, lost, sink;

UNTRACED static BOOL reaches_main(CONTEXT context)
{
    for (int depth = 0; depth < 12 && context.Rip != (DWORD64)return_to_main; depth++) {
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(context.Rip, &base, NULL);
        if (function) {
            RtlVirtualUnwind(0, base, context.Rip, function, &context, &data, &frame, NULL);
        } else if (RtlPcToFileHeader((void *)context.Rip, &data)) { /* a leaf function */
            context.Rip = *(DWORD64 *)context.Rsp;
            context.Rsp += 8;
        }
    }
    return context.Rip == (DWORD64)return_to_main;
}

/* Stops at the first instruction outside the program and the runtime, which is the system's. */
UNTRACED static LONG WINAPI on_step(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP)
        return EXCEPTION_CONTINUE_SEARCH;
    CONTEXT *context = exception->ContextRecord;
    void *image;
    RtlPcToFileHeader((void *)context->Rip, &image);
    context->EFlags &= ~TRAP_FLAG;
    if (is_stepping && (image == GetModuleHandleA(NULL) || image == GetModuleHandleA("ftrace"))) {
        steps++;
        lost += !reaches_main(*context);
        context->EFlags |= TRAP_FLAG;
    }
    return EXCEPTION_CONTINUE_EXECUTION;
}

__attribute__((noinline)) static void leaf(void)
{
    sink++;
}

UNTRACED __attribute__((noinline)) static void step_through(void)
{
    return_to_main = __builtin_return_address(0);
    is_stepping = 1;
    __asm__ volatile("pushf; orl %0, (%%rsp); popf" : : "i"(TRAP_FLAG) : "memory");
    leaf();
    is_stepping = 0;
}

int main(void)
{
    AddVectoredExceptionHandler(1, on_step);
    step_through();
    printf("%d %d\n", steps, lost);
    return 0;
}
