/* How a site changes while threads run it.
 *
 *     off         [2e 2e 2e 2e] a9 <operand>     test
 *     on          [2e 2e 2e 2e] e8 <to a stub>   call, or e9 for jmp
 *     increment    65 48 ff 04  25 <counter>     incq %gs:counter
 *
 * Each is one instruction, so no thread is ever stopped inside it. While a site is a `test`, its
 * operand may be anything, even half written. A processor fetches eight aligned bytes at once, and
 * no more is promised, so the way to and from an increment depends on where the site begins:
 *
 *     0 to 3   The first five bytes become a jump to a detour, which frees the last four.
 *     6 and 7  The first two are prefixes in either state, and the other seven change together.
 *     4 and 5  There is none. */
#include <string.h>

#include "arch.h"
#include "assembler.h"

enum { BREAKPOINT = 0xcc, JUMP = 0xe9, HEAD = FTRACE_X86_PREFIXES + 1, WIDE = HEAD + 4 };

static const uint8_t opcodes[] = {
    [SITE_OFF] = FTRACE_X86_SITE_OFF, [SITE_CALL] = FTRACE_X86_SITE_ON, [SITE_JUMP] = JUMP};
static const uint8_t increment[HEAD] = {0x65, 0x48, 0xff, 0x04, 0x25};

bool arch_site_has_breakpoint(uintptr_t site)
{
    return *(const uint8_t *)site == BREAKPOINT;
}

uintptr_t arch_site_target(uintptr_t site, const ftrace_offset *entry)
{
    (void)entry;
    if (*(const uint8_t *)site != FTRACE_X86_SITE_OFF && !arch_site_has_breakpoint(site))
        return 0;
    int32_t offset;
    memcpy(&offset, (const void *)(site + 1), sizeof offset);
    return site + FTRACE_X86_SITE_SIZE + (uintptr_t)(intptr_t)offset;
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t operand_of(const struct site_goal *goal)
{
    return goal->state == SITE_INCREMENT
               ? goal->counter
               : (uint32_t)(goal->stub - goal->address - FTRACE_X86_SITE_SIZE);
}

/* As a wide site. */
static void spell(const struct site_goal *goal, uint8_t bytes[WIDE])
{
    if (goal->state == SITE_INCREMENT) {
        memcpy(bytes, increment, HEAD);
    } else {
        memset(bytes, FTRACE_X86_PREFIX, FTRACE_X86_PREFIXES);
        bytes[FTRACE_X86_PREFIXES] = opcodes[goal->state];
    }
    memcpy(bytes + HEAD, &(uint32_t){operand_of(goal)}, WIDE - HEAD);
}

/* The bytes from `from` up to `to`, of a wide site. */
static struct site_patch part(const struct site_goal *goal, const uint8_t *bytes, size_t from,
                              size_t to, bool is_last)
{
    struct site_patch patch = {goal->address - FTRACE_X86_PREFIXES + from, to - from, {0}, is_last};
    memcpy(patch.bytes, bytes + from, to - from);
    return patch;
}

static bool differs(const uint8_t *now, const uint8_t *wanted, size_t from, size_t to)
{
    return memcmp(now + from, wanted + from, to - from) != 0;
}

/* To an increment or from one, while other threads run. */
static struct site_patch next_shared(const struct site_goal *goal, const uint8_t *now,
                                     uint8_t *wanted)
{
    if ((uintptr_t)now % 8 >= 6) {
        if (goal->state != SITE_INCREMENT)
            return part(goal, wanted, 2, WIDE, false);
        return differs(now, wanted, 0, 2) ? part(goal, wanted, 0, 2, false)
                                          : part(goal, wanted, 2, WIDE, true);
    }
    if (now[0] == JUMP)
        return differs(now, wanted, HEAD, WIDE) ? part(goal, wanted, HEAD, WIDE, false)
                                                : part(goal, wanted, 0, HEAD, true);
    wanted[0] = JUMP;
    memcpy(wanted + 1, &(uint32_t){(uint32_t)(goal->detour - (uintptr_t)now - HEAD)}, 4);
    return part(goal, wanted, 0, HEAD, false);
}

struct site_patch arch_next_patch(const struct site_goal *goal)
{
    enum { OPCODE = FTRACE_X86_PREFIXES };
    const uint8_t *now = (const uint8_t *)(goal->address - FTRACE_X86_PREFIXES);
    /* A region turns every site on and off, so that case is quick. */
    if (goal->state != SITE_INCREMENT && word_at(now + HEAD) == operand_of(goal) &&
        (!goal->is_wide || word_at(now) == FTRACE_X86_PREFIX * 0x01010101u)) {
        uint8_t opcode = opcodes[goal->state];
        return (struct site_patch){
            goal->address, now[OPCODE] != opcode && now[OPCODE] != BREAKPOINT, {opcode}, true};
    }
    uint8_t wanted[WIDE];
    spell(goal, wanted);
    /* A debugger's breakpoint stays, and what it will put back is a prefix or this very opcode. */
    bool is_plain = !goal->is_wide || (now[0] != JUMP && now[2] != increment[2]);
    size_t first = goal->is_wide ? now[0] == BREAKPOINT : OPCODE;
    if (is_plain && now[OPCODE] == BREAKPOINT)
        return part(goal, wanted, HEAD, goal->state == SITE_INCREMENT ? HEAD : WIDE, true);
    if (!differs(now, wanted, first, WIDE))
        return (struct site_patch){0};
    if (goal->is_alone || (first == 1 && !is_plain))
        return part(goal, wanted, first, WIDE, true);
    if (!is_plain || goal->state == SITE_INCREMENT)
        return next_shared(goal, now, wanted);
    if (differs(now, wanted, first, OPCODE))
        return part(goal, wanted, first, OPCODE, false);
    if (!differs(now, wanted, HEAD, WIDE))
        return part(goal, wanted, OPCODE, HEAD, true);
    if (now[OPCODE] == FTRACE_X86_SITE_OFF)
        return part(goal, wanted, HEAD, WIDE, goal->state == SITE_OFF);
    wanted[OPCODE] = FTRACE_X86_SITE_OFF;
    return part(goal, wanted, OPCODE, HEAD, false);
}

struct poke arch_poke(const struct site_goal *goal)
{
    uint8_t on[WIDE];
    spell(goal, on);
    struct poke poke = {
        goal->address, FTRACE_X86_SITE_SIZE, 1, {FTRACE_X86_SITE_OFF}, {on[HEAD - 1]}};
    memcpy(poke.off + 1, on + HEAD, WIDE - HEAD);
    return poke;
}

bool arch_can_share_increment(uintptr_t site)
{
    uintptr_t offset = (site - FTRACE_X86_PREFIXES) % 8;
    return offset != 4 && offset != 5;
}

size_t arch_write_detour(uint8_t *code, const struct site_goal *goal)
{
    struct assembler assembler = {code, goal->detour, 0}, *out = &assembler;
    if (goal->state == SITE_CALL)
        aim(out, EMIT_JUMP(out, "\xe8"), goal->stub); /* call */
    aim(out, EMIT_JUMP(out, "\xe9"),                  /* jmp */
        goal->state == SITE_CALL ? goal->address + FTRACE_X86_SITE_SIZE : goal->stub);
    return out->size;
}
