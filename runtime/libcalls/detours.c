#include "libcalls/detours.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "libcalls/instruction.h"
#include "thread.h"

enum { DETOUR_LIMIT = 1024, PAGES_TRIED = 64, LOWEST_ADDRESS = 1 << 16 };

/* Their pages are never unmapped. One whose module has gone is free. */
static struct detour {
    uintptr_t address, call;
    const struct module *module;
} * detours;
static size_t detour_count;

static uintptr_t page_size(void)
{
    return getauxval(AT_PAGESZ);
}

/* The index of the detour there, or `detour_count`. */
static size_t find(uintptr_t address)
{
    size_t i = 0;
    while (i < detour_count && detours[i].address != address)
        i++;
    return i;
}

static uintptr_t free_place(uintptr_t page, struct window window)
{
    uintptr_t at =
        page > window.low ? page : (window.low + DETOUR_SIZE - 1) & -(uintptr_t)DETOUR_SIZE;
    for (; at < page + page_size() && at <= window.high; at += DETOUR_SIZE)
        if (find(at) == detour_count || !detours[find(at)].module->abi)
            return at;
    return 0;
}

static uintptr_t place(struct window window)
{
    uintptr_t mask = -page_size(), at = 0;
    for (size_t i = detour_count; i-- && !at;)
        at = free_place(detours[i].address & mask, window);
    uintptr_t step = ((window.high - window.low) / PAGES_TRIED & mask) + page_size();
    for (uintptr_t page = window.low & mask; !at && page <= window.high; page += step) {
        void *given = linux_mapped(LINUX_CALL(mmap, page, page_size(), PROT_READ | PROT_EXEC,
                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        at = (uintptr_t)given == page ? free_place(page, window) : 0;
        if (given && !at)
            os_free(given, page_size());
    }
    return at;
}

/* Of those that have been read. The rest are still off, and the window keeps clear of those. */
static bool has_site_within(const struct module *module, uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < module->site_count; i++)
        if (site_start(&module->sites[i]) >= start && site_start(&module->sites[i]) < end)
            return true;
    return false;
}

void detours_forget(const struct module *module)
{
    static const struct module gone;
    for (size_t i = 0; i < detour_count; i++)
        if (detours[i].module == module)
            detours[i].module = &gone;
}

uintptr_t detours_reserve(const struct module *module, uintptr_t call)
{
    if (!detours)
        detours = os_allocate(DETOUR_LIMIT * sizeof *detours);
    struct window window = arch_detour_window(call, os_is_alone());
    /* Above the loader lies the room that the stack may grow into. */
    window.low = window.low > LOWEST_ADDRESS ? window.low : LOWEST_ADDRESS;
    window.high = window.high < _r_debug.r_ldbase ? window.high : _r_debug.r_ldbase;
    if (!detours || detour_count == DETOUR_LIMIT || window.low > window.high ||
        has_site_within(module, call, call + window.constant))
        return 0;
    for (size_t i = 0; i < detour_count; i++)
        if (detours[i].call == call && detours[i].module == module)
            return 0; /* it has one, for another function */
    uintptr_t address = place(window);
    if (address) {
        size_t index = find(address);
        detours[index] = (struct detour){address, call, module};
        PUBLISH(detour_count, detour_count + (index == detour_count));
    }
    return address;
}

static bool write_code(const struct code_range *range, uintptr_t address, const void *bytes,
                       size_t size)
{
    struct code_writer writer;
    os_code_open(&writer, range);
    os_code_write(&writer, address, bytes, size);
    return os_code_close(&writer);
}

bool detours_open(const struct module *module, uintptr_t call, uintptr_t detour, uintptr_t function,
                  uintptr_t wrapper)
{
    uint64_t code[DETOUR_SIZE / sizeof(uint64_t)] = {0};
    struct move move = arch_divert(call, detour, function, wrapper, code);
    const struct code_range *range = module->place.code;
    while (call >= range->end)
        range++;
    return write_code(&(struct code_range){detour, detour + DETOUR_SIZE, PROT_READ | PROT_EXEC},
                      detour, code, sizeof code) &&
           write_code(range, move.at, &move.bytes, move.size);
}
