/* Unwinds from every instruction of a DLL in three ways: by the system, by the sampler's reading of
 * the same tables, and by its reading of the code alone. Prints how often the last two are wrong.
 */
#include <fcntl.h>
#include <stdio.h>

#include "sample/unwind.h"
#include "sample/windows/depths.h"
#include "sample/windows/encoding.h"
#include "sample/windows/seh.h"

enum { WORDS = 1 << 18, FRAME_POINTER_AT = 1 << 12 };

static struct thread_state *state;

static CONTEXT system_step(HMODULE image, const RUNTIME_FUNCTION *function, uint64_t address)
{
    CONTEXT context = {.Rip = (uintptr_t)image + address};
    memcpy((char *)&context + offsetof(CONTEXT, Rax), state->registers.values,
           16 * sizeof(DWORD64));
    void *data;
    DWORD64 frame;
    RtlVirtualUnwind(0, (uintptr_t)image, context.Rip, (RUNTIME_FUNCTION *)function, &context,
                     &data, &frame, NULL);
    return context;
}

/* Frees the rule. */
static bool agrees(struct unwind_rule *rule, const CONTEXT *truth, bool in_all_registers)
{
    struct unwind_cursor cursor = {state, state->registers, false};
    bool is_stepped = rule && unwind_step(&cursor, rule) == UNWIND_STEPPED;
    free(rule);
    return is_stepped && cursor.registers.pc == truth->Rip &&
           cursor.registers.values[ENCODED_RSP] == truth->Rsp &&
           (!in_all_registers ||
            memcmp(cursor.registers.values, (const char *)truth + offsetof(CONTEXT, Rax),
                   16 * sizeof(DWORD64)) == 0);
}

/* Wine's unwinder takes no epilogue that ends in a jump for one. */
static bool leads_to_tail_call(const uint8_t *code, size_t at, size_t size)
{
    struct encoding it = encoding_read(code + at, size - at, at);
    while (it.opcode >> 3 == 0x58 >> 3 && (at += it.instruction.size) < size)
        it = encoding_read(code + at, size - at, at);
    return it.instruction.kind == INSTRUCTION_JUMP;
}

int main(int count, char **words)
{
    struct pe pe;
    HMODULE image = count > 1 ? LoadLibraryA(words[1]) : NULL;
    if (!image || !pe_read(&pe, open(words[1], O_RDONLY | O_BINARY)))
        return 1;
    state = memory_new(1, sizeof *state + WORDS * sizeof(uint64_t));
    state->size = WORDS * sizeof(uint64_t);
    uint64_t *stack = (uint64_t *)state->stack;
    for (size_t i = 0; i < WORDS; i++)
        stack[i] = i + 1;
    for (size_t i = 0; i < 16; i++)
        state->registers.values[i] = (uintptr_t)(stack + (i == ENCODED_RSP ? 0 : FRAME_POINTER_AT));

    size_t function_count, all = 0, tables_wrong = 0, plain = 0, code_wrong = 0;
    const RUNTIME_FUNCTION *functions = pe_functions(&pe, &function_count);
    for (const RUNTIME_FUNCTION *function = functions; function_count--; function++) {
        size_t size = function->EndAddress - function->BeginAddress;
        const uint8_t *code = pe_at(&pe, function->BeginAddress, size);
        struct depths *depths = depths_read(code, size);
        /* Not a cold part, which begins within a frame, nor one with a frame pointer. */
        const uint8_t *table = pe_at(&pe, function->UnwindData, 4);
        bool is_plain = !table[3] && (table[1] || !table[2]);
        for (size_t at = 0; at < size;) {
            struct encoding it = encoding_read(code + at, size - at, at);
            uint64_t address = function->BeginAddress + at;
            if (it.instruction.kind != INSTRUCTION_PADDING && !leads_to_tail_call(code, at, size)) {
                CONTEXT truth = system_step(image, function, address);
                /* With made-up registers, a frame pointer need not agree with the stack pointer. */
                bool frees_frame = table[3] && it.reg + it.base * it.is_direct == ENCODED_RSP;
                all++;
                tables_wrong +=
                    !frees_frame && !agrees(seh_rule(&pe, function, address), &truth, true);
                plain += is_plain;
                code_wrong += is_plain && !agrees(depths_rule(depths, at), &truth, false);
            }
            at += it.instruction.size;
        }
        free(depths);
    }
    printf("%zu %zu %zu %zu\n", all, tables_wrong, plain, code_wrong);
    return 0;
}
