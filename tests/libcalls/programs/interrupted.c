/* Steps through library calls, and at each instruction asks the unwinder for main(). */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

#include "library.h"

static volatile int lost, steps;
static void *volatile into_main;

static _Unwind_Reason_Code look(struct _Unwind_Context *context, void *is_found)
{
    *(int *)is_found |= (void *)_Unwind_GetIP(context) == into_main;
    return _URC_NO_REASON;
}

__attribute__((no_instrument_function)) static void step(int signal)
{
    (void)signal;
    int is_found = 0;
    _Unwind_Backtrace(look, &is_found);
    lost += !is_found;
    steps++;
}

__attribute__((noinline)) static int stepped(void)
{
    into_main = __builtin_return_address(0);
    int sum = 0;
    __asm__ volatile("pushf; orl $0x100, (%%rsp); popf" ::: "memory");
    for (volatile int i = 0; i < 3; i++)
        sum += twice(i);
    __asm__ volatile("pushf; andl $~0x100, (%%rsp); popf" ::: "memory");
    return sum;
}

int main(void)
{
    signal(SIGTRAP, step);
    int sum = twice(0);
    step(0);
    lost = 0;
    sum += stepped();
    printf("lost %d\n", lost);
    return sum != 6 || steps < 100;
}
