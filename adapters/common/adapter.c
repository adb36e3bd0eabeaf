#include "common/adapter.h"

#include <link.h>
#include <string.h>
#include <time.h>

#include "hook_abi.h"

enum { ROUNDS = 12 }; /* the first few warm the caches, and let the VM specialise */

static _Thread_local bool is_rehearsing;

ftrace_function adapter_define(const char *name, const char *file, int line)
{
    return is_rehearsing ? 0 : ftrace_define(name, file, line);
}

static int holds_traced_code(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    bool holds = false, is_traced = false;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            holds |= (uintptr_t)address - start < segment->p_memsz;
        else if (segment->p_type == PT_NOTE)
            is_traced |= memmem((const void *)start, segment->p_memsz, FTRACE_NOTE_NAME,
                                sizeof FTRACE_NOTE_NAME) != NULL;
    }
    return holds && is_traced;
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The best round is the one that nothing interrupted. */
static double best_time(const struct rehearsal *rehearsal)
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        rehearsal->run(rehearsal->context);
        double spent = now_ns() - start;
        best = round && best < spent ? best : spent;
    }
    return best;
}

bool adapter_can_rehearse(const void *vm)
{
    return !dl_iterate_phdr(holds_traced_code, (void *)vm);
}

void adapter_calibrate(const struct rehearsal *rehearsal)
{
    is_rehearsing = true;
    double plain = best_time(rehearsal);
    rehearsal->hook(rehearsal->context);
    ftrace_guest_cost((best_time(rehearsal) - plain) / rehearsal->events);
    is_rehearsing = false;
}
