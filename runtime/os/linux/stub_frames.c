#include "stub_frames.h"

#include "arch/stub_exit.h"
#include "module.h"
#include "objects.h"

enum {
    DW_CFA_NOP = 0,
    DW_CFA_DEF_CFA = 0x0c,
    DW_CFA_VAL_EXPRESSION = 0x16,
    DW_CFA_OFFSET = 0x80,
    DW_OP_CONST8U = 0x0e,
};

/* A CIE with no augmentation, and an FDE for one address, as in .eh_frame. */
struct __attribute__((packed, aligned(8))) frame_entries {
    uint32_t cie_size, cie_id;
    uint8_t version, augmentation, code_alignment, data_alignment, return_column, padding[3];
    uint32_t fde_size, to_cie;
    uint64_t start, size;
    uint8_t define_cfa[3], return_rule[4];
    uint64_t target;
    uint8_t end_padding;
};

static bool is_within(struct code_range range, uintptr_t address)
{
    return range.start && address >= range.start && address < range.end;
}

bool stub_frames_cover(const void *address)
{
    /* Nearly every frame is in some object, and then no list of ours need be read. */
    if (!modules || object_holding(address, &(struct object){0}))
        return false;
    for (const struct module *module = modules; module; module = module->next)
        for (const struct stub_area *area = module->abi ? module->areas : NULL; area;
             area = area->next)
            if (is_within(area->code, (uintptr_t)address) ||
                is_within(area->detours, (uintptr_t)address))
                return true;
    return false;
}

const void *stub_frames_find(void *address, void **bases)
{
    struct stub_exit exit = {0, (uintptr_t)address};
    intptr_t popped = 0;
    do {
        if (!arch_find_stub_exit(exit.target, &exit))
            return NULL;
        popped += exit.popped;
    } while (exit.target && stub_frames_cover((const void *)exit.target));

    static _Thread_local struct frame_entries entries OS_STATIC_TLS;
    enum { FDE_AT = offsetof(struct frame_entries, fde_size), MINUS_8 = 0x78 };
    entries = (struct frame_entries){
        .cie_size = FDE_AT - 4,
        .version = 1,
        .code_alignment = 1,
        .data_alignment = MINUS_8,
        .return_column = LINUX_DWARF_RETURN,
        .fde_size = sizeof entries - FDE_AT - 4,
        .to_cie = FDE_AT + 4,
        .start = (uintptr_t)address,
        .size = 1,
        .define_cfa = {DW_CFA_DEF_CFA, LINUX_DWARF_STACK, (uint8_t)popped},
        .target = exit.target,
    };
    /* A stub that was jumped to has no return address, and seems to be called by where it goes on.
     */
    static const uint8_t jumps[] = {DW_CFA_VAL_EXPRESSION, LINUX_DWARF_RETURN, 9, DW_OP_CONST8U};
    static const uint8_t returns[] = {DW_CFA_OFFSET | LINUX_DWARF_RETURN, 1, DW_CFA_NOP,
                                      DW_CFA_NOP};
    for (size_t i = 0; i < sizeof jumps && LINUX_CALLS_PUSH; i++)
        entries.return_rule[i] = exit.target ? jumps[i] : returns[i];
    enum { TEXT_BASE, DATA_BASE, FUNCTION };
    bases[TEXT_BASE] = bases[DATA_BASE] = NULL;
    bases[FUNCTION] = address;
    return (const char *)&entries + FDE_AT;
}
