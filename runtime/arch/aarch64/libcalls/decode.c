#include <stdbool.h>

#include "libcalls/instruction.h"

const struct convention arch_convention = {0x1ff, 0x3, 0x4003ffff, 3 << 16};

static bool is(uint32_t word, uint32_t mask, uint32_t pattern)
{
    return (word & mask) == pattern;
}

/* Number 31 is the stack pointer or zero. */
static uint32_t register_at(uint32_t word, int shift)
{
    return 1u << (word >> shift & 31) & 0x7fffffff;
}

static intptr_t signed_field(uint32_t word, int shift, int bits)
{
    return (int32_t)(word << (32 - shift - bits)) >> (32 - bits);
}

static intptr_t pages_of(uint32_t adrp)
{
    return signed_field(adrp, 5, 19) * 4 + (adrp >> 29 & 3);
}

static void describe_control(uint32_t word, uintptr_t address, struct instruction *it)
{
    if (is(word, 0x7c000000, 0x14000000)) { /* b and bl */
        it->operation = word >> 31 ? OPERATION_CALL : OPERATION_JUMP;
        it->target = address + (uintptr_t)(4 * signed_field(word, 0, 26));
    } else if (is(word, 0xff000000, 0x54000000) || is(word, 0x7c000000, 0x34000000)) {
        bool tests_bit = is(word, 0x7e000000, 0x36000000);
        it->operation = OPERATION_BRANCH;
        it->target = address + (uintptr_t)(4 * signed_field(word, 5, tests_bit ? 14 : 19));
        it->reads = word >> 24 == 0x54 ? 0 : register_at(word, 0);
    } else if (is(word, 0xffdffc1f, 0xd61f0000)) { /* br and blr */
        it->operation = word >> 21 & 1 ? OPERATION_CALL : OPERATION_JUMP;
        it->source = register_at(word, 5);
    } else if (is(word, 0xfe000000, 0xd6000000)) { /* ret, and what authenticates */
        it->operation = OPERATION_RETURN;
        it->reads = is(word, 0xffff0000, 0xd65f0000) ? 0 : ~0u;
    } else if (is(word, 0xff000000, 0xd4000000)) { /* svc and brk */
        it->operation = word >> 21 & 7 ? OPERATION_TRAP : OPERATION_OTHER;
        it->reads = word >> 21 & 7 ? 0 : arch_convention.arguments;
    } else if (is(word, 0xffffff1f, 0xd503211f)) { /* autia1716 and its like */
        it->reads = 3 << 16;
    } else if (is(word, 0xffe00000, 0xd5200000)) { /* mrs */
        it->writes = register_at(word, 0);
    } else {
        it->reads = register_at(word, 0);
    }
}

static void describe_memory(uint32_t word, struct instruction *it)
{
    uint32_t data = word >> 26 & 1 ? 0 : register_at(word, 0), base = register_at(word, 5);
    if (is(word, 0xffc00000, 0xf9400000)) { /* ldr x, [base, offset] */
        *it = (struct instruction){OPERATION_LOAD, it->size, .source = base, .writes = data,
                                   .address = (uintptr_t)8 * (word >> 10 & 0xfff)};
    } else if (is(word, 0x3b000000, 0x18000000)) { /* a literal */
        it->writes = word >> 30 == 3 ? 0 : data;
    } else if (is(word, 0x38000000, 0x28000000)) { /* a pair */
        data |= word >> 26 & 1 ? 0 : register_at(word, 10);
        it->reads = base | (word >> 22 & 1 ? 0 : data);
        it->writes = word >> 22 & 1 ? data : 0;
    } else if (is(word, 0x38000000, 0x38000000) && !is(word, 0x01200c00, 0x00200000)) {
        bool loads = word >> 22 & 3, is_prefetch = is(word, 0xc0c00000, 0xc0800000);
        it->reads = base | (loads ? 0 : data) |
                    (is(word, 0x01200000, 0x00200000) ? register_at(word, 16) : 0);
        it->writes = loads && !is_prefetch ? data : 0;
    } else { /* atomics and structures */
        it->reads = base | data | register_at(word, 16);
    }
}

static void describe_arithmetic(uint32_t word, struct instruction *it)
{
    bool has_one_source = is(word, 0x5fe00000, 0x5ac00000);
    bool is_compare = is(word, 0x1fe00000, 0x1a400000);
    if (is(word, 0xffe0ffe0, 0xaa0003e0)) { /* mov */
        it->operation = OPERATION_COPY;
        it->source = register_at(word, 16);
    } else {
        it->reads = register_at(word, 5) | (has_one_source ? 0 : register_at(word, 16)) |
                    (is(word, 0x1f000000, 0x1b000000) ? register_at(word, 10) : 0);
    }
    it->writes = is_compare ? 0 : register_at(word, 0);
}

static void describe_immediate(const uint32_t *words, uintptr_t address, struct instruction *it)
{
    uint32_t word = *words;
    it->writes = register_at(word, 0);
    if (is(word, 0x9f000000, 0x90000000)) {
        it->operation = OPERATION_PAGE;
        it->address = (address & ~(uintptr_t)0xfff) + (uintptr_t)(pages_of(word) * 0x1000);
        return;
    }
    /* A PLT's `add x16, x16, offset; br x17` is for lazy binding, and a wrapper does it again. */
    bool is_in_plt = is(word, 0xffc003ff, 0x91000210) && words[1] == 0xd61f0220;
    if (!is_in_plt && !is(word, 0x1f000000, 0x10000000) && !is(word, 0x1f800000, 0x12800000))
        it->reads = register_at(word, 5) |
                    (is(word, 0x1f800000, 0x13800000) ? register_at(word, 16) : 0); /* extr */
}

static void describe_vector(uint32_t word, struct instruction *it)
{
    if (is(word, 0x5f20fc00, 0x1e200000)) { /* between a general register and a float */
        unsigned opcode = word >> 16 & 7;
        *(opcode == 2 || opcode == 3 || opcode == 7 ? &it->reads : &it->writes) =
            register_at(word, opcode == 2 || opcode == 3 || opcode == 7 ? 5 : 0);
    } else if (is(word, 0xbfe0ec00, 0x0e000c00) || is(word, 0x1e000000, 0x04000000)) {
        it->reads = register_at(word, 5); /* dup and ins, and all of SVE */
    }
}

struct instruction arch_decode(const uint8_t *bytes, uintptr_t address)
{
    const uint32_t *words = (const uint32_t *)bytes;
    struct instruction it = {.size = sizeof *words};
    if (is(*words, 0x1c000000, 0x14000000))
        describe_control(*words, address, &it);
    else if (is(*words, 0x0a000000, 0x08000000))
        describe_memory(*words, &it);
    else if (is(*words, 0x0e000000, 0x0a000000))
        describe_arithmetic(*words, &it);
    else if (is(*words, 0x1c000000, 0x10000000))
        describe_immediate(words, address, &it);
    else if (*words >> 25 & 15)
        describe_vector(*words, &it);
    else
        it.operation = OPERATION_TRAP;
    return it;
}
