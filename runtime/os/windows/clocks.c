#include "arch.h"
#include "internal.h"

enum {
    NS_PER_SECOND = 1000000000,
    NS_PER_FILE_TICK = 100,
    /* GetThreadTimes() moves only at the system's timer interrupt, 64 times a second. */
    COARSE_STEP_NS = NS_PER_SECOND / 64,
};

static void read_counter(void *ns)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    *(uint64_t *)ns = count.QuadPart / rate.QuadPart * NS_PER_SECOND +
                      count.QuadPart % rate.QuadPart * NS_PER_SECOND / rate.QuadPart;
}

ARCH_LIGHT uint64_t os_monotonic_ns(void)
{
    uint64_t ns;
    arch_call_saving_state(read_counter, &ns);
    return ns;
}

static uint64_t file_ticks(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

uint64_t os_unix_ns(void)
{
    const uint64_t ticks_at_1970 = 116444736000000000;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (file_ticks(now) - ticks_at_1970) * NS_PER_FILE_TICK;
}

/* The thread's last reading, and its time off the processor up to then. */
static _Thread_local uint64_t read_at_ns, read_at_tick, used, waited_ns;

/* The system counts a thread's cycles with the time-stamp counter, so the share needs no rate. */
static uint64_t wait_by_cycles(uint64_t elapsed_ns, uint64_t cycles)
{
    uint64_t tick = arch_ticks(), elapsed = tick - read_at_tick, busy = cycles - used;
    read_at_tick = tick;
    used = cycles;
    return busy < elapsed ? (uint64_t)((double)elapsed_ns * (1 - (double)busy / (double)elapsed))
                          : 0;
}

/* A difference that the clock's steps could explain is not taken for a wait. */
static uint64_t wait_by_coarse_clock(uint64_t elapsed_ns)
{
    FILETIME created, exited, kernel, user;
    if (!GetThreadTimes(GetCurrentThread(), &created, &exited, &kernel, &user))
        return 0;
    uint64_t total = (file_ticks(kernel) + file_ticks(user)) * NS_PER_FILE_TICK;
    uint64_t busy = total - used;
    used = total;
    return elapsed_ns > busy + 2 * COARSE_STEP_NS ? elapsed_ns - busy : 0;
}

uint64_t os_thread_cpu_ns(void)
{
    uint64_t now = os_monotonic_ns(), elapsed_ns = now - read_at_ns;
    ULONG64 cycles;
    if (QueryThreadCycleTime(GetCurrentThread(), &cycles))
        waited_ns += wait_by_cycles(elapsed_ns, cycles);
    else if (elapsed_ns >= COARSE_STEP_NS)
        waited_ns += wait_by_coarse_clock(elapsed_ns);
    else
        return now - waited_ns;
    read_at_ns = now;
    return now - waited_ns;
}
