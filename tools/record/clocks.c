#include "record/clocks.h"

#include <stdlib.h>
#include <string.h>

#include "arch_clock.h"

uint64_t clocks_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

enum event_clock clocks_choose(void)
{
    const char *setting = getenv("FTRACE_CLOCK");
    bool is_distrusted = setting && strcmp(setting, "monotonic") == 0;
    return arch_clock_is_steady() && !is_distrusted ? EVENT_CLOCK_CYCLES : EVENT_CLOCK_MONOTONIC;
}

/* Of a few tries, keeps the one least likely to have been interrupted. */
static struct clock_pair read_pair(uint64_t (*ticks)(void), clockid_t clock)
{
    struct clock_pair best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = ticks(), ns = clocks_ns(clock);
        uint64_t width = ticks() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct clock_pair){before + width / 2, ns};
        }
    }
    return best;
}

struct clock_pair clocks_read(enum event_clock clock)
{
    struct clock_pair pair = read_pair(arch_ticks, CLOCK_BOOTTIME);
    return clock == EVENT_CLOCK_MONOTONIC ? (struct clock_pair){pair.ns, pair.ns} : pair;
}

static uint64_t boot_ns(void)
{
    return clocks_ns(CLOCK_BOOTTIME);
}

struct clock_pair clocks_read_monotonic(enum event_clock clock)
{
    return read_pair(clock == EVENT_CLOCK_MONOTONIC ? boot_ns : arch_ticks, CLOCK_MONOTONIC);
}

uint64_t clocks_resolution(enum event_clock clock)
{
    if (clock != EVENT_CLOCK_MONOTONIC)
        return arch_clock_resolution();
    struct timespec step = {0, 1};
    clock_getres(CLOCK_BOOTTIME, &step);
    return (uint64_t)step.tv_nsec;
}
