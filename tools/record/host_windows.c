#include "record/host.h"

#include <windows.h>

#include "arch_clock.h"
#include "record/crash_windows.h"

const char *host_name(void)
{
    static char name[3 * MAX_COMPUTERNAME_LENGTH + 1];
    GetComputerNameA(name, &(DWORD){sizeof name});
    return name;
}

const char *host_platform(void)
{
    return ARCH_NAME "-windows";
}

void host_describe_signal(struct bytes *text, int signal)
{
    static const char *const names[] = {
        [CRASH_INTERRUPT] = "Ctrl-C",
        [CRASH_INSTRUCTION] = "an illegal instruction",
        [CRASH_BREAKPOINT] = "a breakpoint",
        [CRASH_OTHER] = "an unhandled exception",
        [CRASH_ARITHMETIC] = "an arithmetic fault",
        [CRASH_MEMORY] = "an access violation or a stack overflow",
    };
    bytes_print(text, "%s", names[signal]);
}

bool host_signal_may_be_full_stack(int signal)
{
    return signal == CRASH_MEMORY;
}

#define TRY_PROFILE "\n`ftrace profile` samples programs that were not rebuilt."

const struct host_advice host_advice = {
    .not_built = "it was not built with the plugin.\n"
                 "Cross-compile it on Linux, with $(ftrace flags --target x86_64-w64-mingw32).",
    .paused = "recording stayed paused, or its regions made no calls.\n"
              "Mark a region with FTRACE_PROFILE.",
    .no_guest = TRY_PROFILE,
    .try_profile = TRY_PROFILE,
};
