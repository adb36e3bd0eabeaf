/* Points a module's calls at wrappers. Its GOT is never written: the instructions that call through
 * it are moved to a *mirror* of it, whose slots hold the wrappers' addresses. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "control.h"
#include "libcalls.h"
#include "libcalls/backtrace.h"
#include "libcalls/choice.h"
#include "libcalls/detours.h"
#include "libcalls/instruction.h"
#include "libcalls/libraries.h"
#include "libcalls/references.h"
#include "libcalls/wrappers.h"
#include "loss.h"

struct linker {
    struct module *importer;
    struct reference_search search;
    struct module_memory scratch; /* of the next two */
    struct library_function *functions;
    uint32_t *by_slot; /* 1 + the index of each slot's function, or 0 */
    size_t function_count;
    struct module_memory calls; /* of struct reference */
    size_t call_count;
    bool lacks_memory;
};

static uint32_t *entry_of(const struct linker *linker, uintptr_t slot)
{
    return &linker->by_slot[(slot - linker->search.slots_start) / sizeof slot];
}

static struct library_function *function_of(const struct linker *linker, uintptr_t slot)
{
    return &linker->functions[*entry_of(linker, slot) - 1];
}

/* False if there is nothing to do. */
static bool make_room(struct linker *linker, const struct object *object)
{
    struct reference_search *search = &linker->search;
    struct import import;
    size_t count = 0;
    search->slots_start = UINTPTR_MAX;
    for (struct import_walk walk = imports_of(object); imports_next(&walk, &import);) {
        uintptr_t slot = (uintptr_t)import.slot;
        if (import.kind == IMPORT_DATA)
            continue;
        count++;
        search->slots_start = slot < search->slots_start ? slot : search->slots_start;
        search->slots_end = slot < search->slots_end ? search->slots_end : slot + sizeof slot;
    }
    if (!count)
        return false;
    size_t slots = (search->slots_end - search->slots_start) / sizeof(void *);
    linker->scratch.size = count * sizeof *linker->functions + slots * sizeof *linker->by_slot;
    linker->functions = linker->scratch.start = os_allocate(linker->scratch.size);
    linker->lacks_memory = !linker->functions;
    if (linker->functions)
        linker->by_slot = (uint32_t *)(linker->functions + count);
    return linker->functions;
}

static bool is_backtrace(const char *symbol)
{
    return strcmp(symbol, "backtrace") == 0;
}

static void choose_functions(struct linker *linker, const struct object *object)
{
    const struct module_place *place = &linker->importer->place;
    struct import import;
    for (struct import_walk walk = imports_of(object); imports_next(&walk, &import);) {
        if (import.kind == IMPORT_DATA || choice_treatment(import.name) == TREAT_IGNORED ||
            wrappers_has(linker->importer, import.slot))
            continue;
        const char *library = libraries_find(&import);
        if (!library)
            continue;
        char room[SHORT_NAME_SIZE];
        struct catalog_entry entry =
            module_library_function(import.name, choice_short_name(import.name, room), library);
        bool is_wanted = libcalls_wants(plan_in_force->recording, &entry);
        if (!is_wanted && !is_backtrace(import.name))
            continue;
        bool is_shared = import.kind == IMPORT_CALL && import.symbol->st_value;
        linker->functions[linker->function_count++] = (struct library_function){
            .symbol = import.name,
            .library = library,
            .slot = import.slot,
            .guard_end = is_shared ? place->code[place->code_count - 1].end + 1 : 0,
            .is_wanted = is_wanted,
        };
        *entry_of(linker, (uintptr_t)import.slot) = (uint32_t)linker->function_count;
    }
}

static bool is_sought(uintptr_t slot, void *context)
{
    return *entry_of(context, slot);
}

static void add_reference(const struct reference *reference, void *context)
{
    struct linker *linker = context;
    struct library_function *function = function_of(linker, reference->slot);
    bool is_call = reference->kind == REFERENCE_CALLS || reference->kind == REFERENCE_DIVERTS;
    function->is_taken |= !is_call;
    function->is_called |= reference->kind != REFERENCE_TAKES;
    function->is_missed |= reference->kind == REFERENCE_MISSES;
    if (!is_call)
        return;
    struct module_memory old = linker->calls;
    if ((linker->call_count + 1) * sizeof *reference > old.size) {
        size_t size = 2 * old.size + (64 << 10);
        void *calls = os_allocate(size);
        if ((linker->lacks_memory |= !calls))
            return;
        if (old.start) {
            memcpy(calls, old.start, old.size);
            os_free(old.start, old.size);
        }
        linker->calls = (struct module_memory){calls, size};
    }
    ((struct reference *)linker->calls.start)[linker->call_count++] = *reference;
}

/* Below the module if there is room, since a program's heap grows above it. Returns its distance
 * from the GOT, or 0. */
static intptr_t map_mirror(const struct reference_search *search, struct module_memory *mirror)
{
    uintptr_t start = search->slots_start & -(uintptr_t)getauxval(AT_PAGESZ);
    size_t size = search->slots_end - start;
    for (intptr_t i = 1; i <= 2 * MOVE_STEPS; i++) {
        intptr_t distance = MOVE_STEP * (i <= MOVE_STEPS ? -i : 2 * MOVE_STEPS + 1 - i);
        uintptr_t wanted = start + (uintptr_t)distance;
        if ((intptr_t)wanted <= 0)
            continue;
        void *given = linux_mapped(LINUX_CALL(mmap, wanted, size, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        if ((uintptr_t)given == wanted) {
            *mirror = (struct module_memory){given, size};
            return distance;
        }
        if (given)
            os_free(given, size);
    }
    return 0;
}

static void move_calls(const struct linker *linker, intptr_t distance)
{
    const struct module_place *place = &linker->importer->place;
    const struct reference *call = linker->calls.start, *end = call + linker->call_count;
    for (const struct code_range *range = place->code; call < end; range++) {
        struct code_writer writer;
        os_code_open(&writer, range);
        for (; call < end && (call->kind == REFERENCE_DIVERTS || call->instruction < range->end);
             call++) {
            if (call->kind == REFERENCE_DIVERTS)
                continue;
            struct move move = arch_move(call->instruction, call->size, distance);
            os_code_write(&writer, move.at, &move.bytes, move.size);
        }
        if (!os_code_close(&writer))
            loss_add(LOSS_CODE_NOT_WRITABLE);
    }
}

static void reserve_detours(const struct linker *linker)
{
    struct reference *calls = linker->calls.start;
    for (size_t i = 0; i < linker->call_count; i++) {
        struct library_function *function = function_of(linker, calls[i].slot);
        bool is_needed = calls[i].kind == REFERENCE_DIVERTS && function->is_wanted;
        /* Several loads may serve one call. */
        for (size_t old = 0; is_needed && old < i; old++)
            is_needed =
                calls[old].instruction != calls[i].instruction || calls[old].slot != calls[i].slot;
        if (is_needed && !function->is_missed) {
            calls[i].detour = detours_reserve(linker->importer, calls[i].instruction);
            function->is_missed = !calls[i].detour;
        }
    }
}

static void open_detours(const struct linker *linker)
{
    const struct reference *call = linker->calls.start;
    for (size_t i = 0; i < linker->call_count; i++, call++) {
        const struct library_function *function = function_of(linker, call->slot);
        if (call->detour && !function->is_missed &&
            !detours_open(linker->importer, call->instruction, call->detour,
                          (uintptr_t)*function->slot, function->wrapper))
            loss_add(LOSS_CODE_NOT_WRITABLE);
    }
}

static void redirect(struct linker *linker)
{
    reserve_detours(linker);
    struct module *wrappers =
        wrappers_make(linker->importer, linker->functions, linker->function_count);
    /* With no wrappers only backtrace() is left, for the landings of other modules. */
    struct module_memory *mirror = &(wrappers ? wrappers : linker->importer)->made[MADE_MIRROR];
    for (size_t i = 0; i < linker->function_count; i++)
        if (!wrappers && linker->functions[i].is_wanted && linker->functions[i].is_called)
            return;
    if (!linker->call_count)
        return;
    intptr_t distance = map_mirror(&linker->search, mirror);
    if ((linker->lacks_memory = !distance))
        return;
    for (size_t i = 0; i < linker->function_count; i++) {
        const struct library_function *function = &linker->functions[i];
        *(uintptr_t *)((uintptr_t)function->slot + (uintptr_t)distance) =
            function->wrapper                ? function->wrapper
            : is_backtrace(function->symbol) ? (uintptr_t)backtrace_without_landings
                                             : 0;
    }
    LINUX_CALL(mprotect, mirror->start, mirror->size, PROT_READ);
    move_calls(linker, distance);
    open_detours(linker);
}

static void link_module(struct module *importer, const struct dl_phdr_info *info)
{
    struct linker linker = {
        .importer = importer,
        .search = {&importer->place, .is_sought = is_sought, .found = add_reference, &linker}};
    struct object object = {.base = info->dlpi_addr};
    for (const ElfW(Phdr) *each = info->dlpi_phdr; each < info->dlpi_phdr + info->dlpi_phnum;
         each++) {
        if (each->p_type == PT_DYNAMIC)
            object.dynamic = (const void *)(object.base + each->p_vaddr);
        if (each->p_type == PT_GNU_EH_FRAME)
            linker.search.frame_table = (const void *)(object.base + each->p_vaddr);
    }
    if (make_room(&linker, &object))
        choose_functions(&linker, &object);
    if (linker.function_count)
        references_find(&linker.search);
    if (linker.function_count && !linker.lacks_memory)
        redirect(&linker);
    if (linker.lacks_memory)
        loss_add(LOSS_MEMORY);
    if (linker.scratch.start)
        os_free(linker.scratch.start, linker.scratch.size);
    if (linker.calls.start)
        os_free(linker.calls.start, linker.calls.size);
}

static bool is_in_object(const struct module *module, const struct dl_phdr_info *info)
{
    for (const ElfW(Phdr) *each = info->dlpi_phdr; each < info->dlpi_phdr + info->dlpi_phnum;
         each++)
        if (each->p_type == PT_LOAD &&
            info->dlpi_addr + each->p_vaddr == module->place.code[0].start)
            return true;
    return false;
}

/* A call that has been moved no longer names a slot, so a later recording's are only those left. */
static int link_object(struct dl_phdr_info *info, size_t size, void *thread)
{
    (void)size;
    process_lock();
    const void *purpose = plan_in_force->recording ? (void *)plan_in_force->recording : &wishes;
    for (struct module *module = modules; module; module = module->next) {
        if (!module->abi || module->importer || module->linked_for == purpose ||
            !is_in_object(module, info))
            continue;
        if (!module->linked_for)
            detours_forget(module);
        link_module(module, info);
        module->linked_for = purpose;
        for (const struct module *each = modules; each && plan_in_force->recording;
             each = each->next)
            if (each->abi && each->importer == module)
                wrappers_observe(each, plan_in_force->recording);
        control_apply(thread);
    }
    process_unlock();
    return 0;
}

void libcalls_link(struct thread *thread)
{
    if (choice_is_any(plan_in_force->recording))
        dl_iterate_phdr(link_object, thread);
    wrappers_log_old_landings(thread);
}
