#include "libcalls/references.h"

#include <string.h>

#include "arch.h"
#include "libcalls/instruction.h"

enum { PATH_LIMIT = 1024, STEP_LIMIT = 1 << 15 };

/* Where control is, and the registers that hold the page of a slot, or the address that was in it.
 */
struct path {
    uintptr_t at;
    uint32_t pages, addresses;
};

struct finder {
    const struct reference_search *search;
    const int32_t (*functions)[2]; /* sorted: the start of each, from the frame table */
    size_t function_count;

    /* Of the reference that is being followed. */
    struct reference reference;
    uintptr_t page;
    bool is_leaked, is_partial; /* the second: some paths were not followed */
    size_t steps, path_count, call_count;
    uintptr_t calls[PATH_LIMIT];
    struct path paths[PATH_LIMIT];
};

static void read_frame_table(struct finder *finder, const uint8_t *table)
{
    /* The version and the encodings that every linker writes. */
    static const uint8_t head[] = {1, 0x1b, 0x03, 0x3b};
    if (table && memcmp(table, head, sizeof head) == 0) {
        finder->function_count = ((const uint32_t *)table)[2];
        finder->functions = (const void *)(table + 12);
    }
}

/* The start of the next function, or the range's end. */
static uintptr_t function_end(const struct finder *finder, const struct code_range *range,
                              uintptr_t address)
{
    uintptr_t end = range->end;
    for (size_t low = 0, high = finder->function_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uintptr_t start = (uintptr_t)(finder->search->frame_table + finder->functions[middle][0]);
        if (start <= address) {
            low = middle + 1;
        } else {
            high = middle;
            end = start < end ? start : end;
        }
    }
    return end;
}

static const struct code_range *range_of(const struct finder *finder, uintptr_t address)
{
    const struct module_place *place = finder->search->place;
    for (const struct code_range *range = place->code; range < place->code + place->code_count;
         range++)
        if (address >= range->start && address < range->end)
            return range;
    return NULL;
}

static struct instruction decode(const struct code_range *range, uintptr_t address)
{
    if (range->end - address >= INSTRUCTION_LIMIT)
        return arch_decode((const uint8_t *)address, address);
    _Alignas(uint32_t) uint8_t padded[INSTRUCTION_LIMIT] = {0};
    memcpy(padded, (const void *)address, range->end - address);
    return arch_decode(padded, address);
}

static bool is_sought(const struct reference_search *search, uintptr_t slot)
{
    return slot >= search->slots_start && slot < search->slots_end && slot % sizeof slot == 0 &&
           search->is_sought(slot, search->context);
}

static void add_path(struct finder *finder, struct path path, uintptr_t at)
{
    path.at = at;
    for (const struct path *old = finder->paths; old < finder->paths + finder->path_count; old++)
        if (old->at == at && old->pages == path.pages && old->addresses == path.addresses)
            return;
    if (finder->path_count < PATH_LIMIT && range_of(finder, at))
        finder->paths[finder->path_count++] = path;
    else
        finder->is_leaked = finder->is_partial = true;
}

static void add_call(struct finder *finder, uintptr_t call)
{
    for (size_t i = 0; i < finder->call_count; i++)
        if (finder->calls[i] == call)
            return;
    if (finder->call_count < PATH_LIMIT)
        finder->calls[finder->call_count++] = call;
    else
        finder->is_partial = true;
}

static void lose_if(struct finder *finder, uint32_t leaked)
{
    finder->is_leaked |= leaked != 0;
}

static void follow_data(struct finder *finder, struct path *path, const struct instruction *it)
{
    bool is_copy = it->operation == OPERATION_COPY;
    bool loads_slot = it->operation == OPERATION_LOAD && it->source & path->pages;
    if (loads_slot) {
        uintptr_t slot = finder->page + it->address;
        if (!finder->reference.slot && is_sought(finder->search, slot))
            finder->reference.slot = slot;
        lose_if(finder, slot != finder->reference.slot);
    } else if (!is_copy) {
        lose_if(finder, it->source & (path->pages | path->addresses));
    }
    bool gets_page = is_copy && it->source & path->pages;
    bool gets_address = loads_slot || (is_copy && it->source & path->addresses);
    path->pages = (path->pages & ~it->writes) | (gets_page ? it->writes : 0);
    path->addresses = (path->addresses & ~it->writes) | (gets_address ? it->writes : 0);
}

/* A compiler may know which registers a function of its own leaves alone, and a branch site's hook
 * leaves them all. */
static uint32_t spoiled_by(const struct reference_search *search, const struct instruction *call)
{
    if (call->target)
        return arch_convention.results;
    bool is_import = call->address >= search->slots_start && call->address < search->slots_end;
    if (call->address ? !is_import : call->source & arch_convention.hook)
        return arch_convention.hook;
    return arch_convention.scratch;
}

/* False if control does not go on to the next instruction. */
static bool follow_transfer(struct finder *finder, struct path *path, const struct instruction *it)
{
    uint32_t held = path->pages | path->addresses;
    /* Only a site that is on leaves the module directly. It comes back with every register. */
    if (it->target && !range_of(finder, it->target))
        return true;
    if (it->target && it->operation != OPERATION_CALL) {
        add_path(finder, *path, it->target);
        return it->operation == OPERATION_BRANCH;
    }
    /* A page is no argument, though a dead one may be left in an argument's register. */
    lose_if(finder, path->addresses & ~it->source & arch_convention.arguments);
    lose_if(finder, path->pages & it->source);
    if (it->operation == OPERATION_JUMP) {
        /* Any other may go through a table, to code that is not seen here. */
        bool is_tail_call = it->address || it->source & path->addresses;
        finder->is_partial |= !is_tail_call && held;
        lose_if(finder, finder->is_partial);
        return false;
    }
    uint32_t dead = spoiled_by(finder->search, it);
    path->pages &= ~dead;
    path->addresses &= ~dead;
    return true;
}

static void follow_path(struct finder *finder, struct path path)
{
    const struct code_range *range = range_of(finder, path.at);
    /* To run into the next function is to have passed a call that does not return. */
    uintptr_t end = function_end(finder, range, path.at);
    while (path.at < end && (path.pages | path.addresses)) {
        struct instruction it = decode(range, path.at);
        lose_if(finder, it.reads & (path.pages | path.addresses));
        if (++finder->steps > STEP_LIMIT) {
            finder->is_leaked = finder->is_partial = true;
            return;
        }
        if (it.operation >= OPERATION_JUMP && it.source & path.addresses)
            add_call(finder, path.at);
        path.at += it.size;
        if (it.operation == OPERATION_RETURN)
            lose_if(finder, path.addresses & arch_convention.results);
        if (it.operation >= OPERATION_RETURN)
            return;
        if (it.operation < OPERATION_BRANCH)
            follow_data(finder, &path, &it);
        else if (!follow_transfer(finder, &path, &it))
            return;
    }
}

static void report(struct finder *finder)
{
    const struct reference_search *search = finder->search;
    struct reference *reference = &finder->reference;
    reference->kind = !finder->is_leaked                         ? REFERENCE_CALLS
                      : finder->is_partial && finder->call_count ? REFERENCE_MISSES
                                                                 : REFERENCE_TAKES;
    search->found(reference, search->context);
    for (size_t i = 0; reference->kind == REFERENCE_TAKES && i < finder->call_count; i++)
        search->found(
            &(struct reference){finder->calls[i], 0, REFERENCE_DIVERTS, .slot = reference->slot},
            search->context);
}

static void consider(struct finder *finder, uintptr_t address, const struct instruction *it)
{
    enum { PAGE_REACH = 0x1000 };
    const struct reference_search *search = finder->search;
    bool is_page = it->operation == OPERATION_PAGE;
    if (is_page
            ? it->address + PAGE_REACH <= search->slots_start || it->address >= search->slots_end
            : it->source || it->operation == OPERATION_TEST || !is_sought(search, it->address))
        return;
    finder->page = it->address;
    finder->steps = finder->path_count = finder->call_count = 0;
    finder->is_leaked = it->operation == OPERATION_OTHER;
    finder->is_partial = false;
    finder->reference = (struct reference){address, it->size, .slot = is_page ? 0 : it->address};
    if (is_page || it->operation == OPERATION_LOAD)
        add_path(finder, (struct path){0, is_page ? it->writes : 0, is_page ? 0 : it->writes},
                 address + it->size);
    for (size_t i = 0; i < finder->path_count; i++)
        follow_path(finder, finder->paths[i]);
    if (finder->reference.slot)
        report(finder);
}

void references_find(const struct reference_search *search)
{
    static struct finder finder; /* too large for a thread's stack; the process lock guards it */
    finder.search = search;
    finder.function_count = 0;
    read_frame_table(&finder, search->frame_table);
    const struct module_place *place = search->place;
    for (const struct code_range *range = place->code; range < place->code + place->code_count;
         range++) {
        /* Each function is read from its start, whatever data or padding came before. */
        for (uintptr_t at = range->start, end; at < range->end; at = end) {
            for (end = function_end(&finder, range, at); at < end;) {
                struct instruction it = decode(range, at);
                if (it.address)
                    consider(&finder, at, &it);
                at += it.size;
            }
        }
    }
}
