/* Depths are carried from the entry along the edges of the control flow, the surest edges first. */
#include "sample/windows/depths.h"

#include "base/memory.h"
#include "base/search.h"
#include "sample/rule.h"
#include "sample/windows/encoding.h"

#define NONE UINT32_MAX
#define UNKNOWN INT32_MIN

/* In bytes below the return address. */
struct depth {
    int32_t pushed;
    int32_t frame_pointer; /* where the caller's is kept, or 0 */
};

struct depths {
    size_t count;
    struct step {
        uint32_t offset;
        bool is_reached, is_target;
        struct depth before;
    } steps[];
};

/* The code after a call that never returns belongs to some other path. It then has a label. */
enum trust { SURE, PAST_A_CALL, PAST_A_DOUBTFUL_CALL, TRUSTS };

struct guess {
    uint32_t step;
    struct depth depth;
};

struct solver {
    const uint8_t *code;
    size_t size;
    struct depths *depths;
    ARRAY(struct guess) guesses[TRUSTS];
};

static int compare_offset(const void *item, const void *offset)
{
    return ((const struct step *)item)->offset <= *(const uint64_t *)offset ? -1 : 0;
}

static uint32_t step_at(const struct depths *depths, uint64_t offset)
{
    return (uint32_t)search_before(&offset, depths->steps, depths->count, sizeof *depths->steps,
                                   compare_offset) -
           1;
}

static struct encoding encoding_of(const struct solver *solver, uint32_t step)
{
    uint32_t offset = solver->depths->steps[step].offset;
    return encoding_read(solver->code + offset, solver->size - offset, offset);
}

/* Where it jumps within the function. To take an address there is to set up a handler of
 * exceptions, which begins with the stack as it is now. */
static uint32_t target_of(const struct solver *solver, uint32_t step, const struct encoding *it)
{
    uint64_t offset = it->instruction.kind == INSTRUCTION_CALL ? 0 : it->instruction.target;
    if (it->opcode == 0x8d && it->base == ENCODED_RIP)
        offset = solver->depths->steps[step].offset + it->instruction.size + it->displacement;
    return offset && offset < solver->size ? step_at(solver->depths, offset) : NONE;
}

/* How much it pushes, or UNKNOWN. */
static int64_t growth_of(const struct encoding *it)
{
    enum { ADD = 0, SUBTRACT = 5, PUSH = 6, COMPARE = 7 };
    unsigned opcode = it->opcode, extension = it->reg % 8;
    bool is_on_pointer = it->is_direct && it->base == ENCODED_RSP && it->is_wide;
    if (opcode >> 3 == 0x50 >> 3 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
        (opcode == 0xff && extension == PUSH))
        return 8;
    if (opcode >> 3 == 0x58 >> 3 || opcode == 0x8f || opcode == 0x9d)
        return -8;
    if ((opcode == 0x81 || opcode == 0x83) && is_on_pointer && extension != COMPARE)
        return extension == SUBTRACT ? it->immediate : extension == ADD ? -it->immediate : UNKNOWN;
    if (opcode == 0x8d && it->reg == ENCODED_RSP)
        return it->base == ENCODED_RSP && !it->has_index ? -it->displacement : UNKNOWN;
    bool writes_base = opcode == 0x89 || (opcode < 0x38 && opcode % 8 == 1);
    bool writes_reg = opcode == 0x8b || (opcode < 0x38 && opcode % 8 == 3);
    bool is_lost = (writes_base && is_on_pointer) || (writes_reg && it->reg == ENCODED_RSP) ||
                   opcode == 0xc8 || opcode == 0xc9;
    return is_lost ? UNKNOWN : 0;
}

static struct depth depth_after(struct depth depth, const struct encoding *it)
{
    int64_t growth = growth_of(it), pushed = depth.pushed + growth;
    if (depth.pushed == UNKNOWN || growth == UNKNOWN || pushed != (int32_t)pushed)
        return (struct depth){UNKNOWN, 0};
    depth.pushed = (int32_t)pushed;
    if (it->opcode >> 3 == 0x50 >> 3 && it->reg == ENCODED_RBP && !depth.frame_pointer)
        depth.frame_pointer = depth.pushed;
    if (depth.frame_pointer > depth.pushed)
        depth.frame_pointer = 0;
    return depth;
}

static void guess(struct solver *solver, enum trust trust, uint32_t step, struct depth depth)
{
    if (depth.pushed == UNKNOWN)
        trust = PAST_A_DOUBTFUL_CALL;
    if (step < solver->depths->count && !solver->depths->steps[step].is_reached)
        *ARRAY_ADD(solver->guesses[trust]) = (struct guess){step, depth};
}

static void reach(struct solver *solver, struct guess at)
{
    struct step *step = &solver->depths->steps[at.step];
    struct encoding it = encoding_of(solver, at.step);
    struct depth after = depth_after(at.depth, &it);
    step->is_reached = true;
    step->before = at.depth;
    guess(solver, SURE, target_of(solver, at.step, &it), after);
    if (it.instruction.kind > INSTRUCTION_BRANCH || at.step + 1 == solver->depths->count)
        return;
    enum trust trust = it.instruction.kind == INSTRUCTION_CALL ? PAST_A_CALL : SURE;
    if (step[1].is_target && (trust == PAST_A_CALL || it.instruction.kind == INSTRUCTION_PADDING))
        trust = PAST_A_DOUBTFUL_CALL;
    guess(solver, trust, at.step + 1, after);
}

static void spread(struct solver *solver, uint32_t first, struct depth depth)
{
    guess(solver, SURE, first, depth);
    for (unsigned trust = 0; trust < TRUSTS;) {
        if (!solver->guesses[trust].count) {
            trust++;
            continue;
        }
        struct guess next = solver->guesses[trust].items[--solver->guesses[trust].count];
        if (!solver->depths->steps[next.step].is_reached)
            reach(solver, next);
        trust = 0;
    }
}

/* What no known edge leads to is a case of the switch before it. A computed jump that does not add
 * an offset from a table may be a tail call or a raise instead, so the deepest is taken. */
static void spread_to_cases(struct solver *solver)
{
    struct depth dispatch = {0};
    bool follows_addition = false;
    for (uint32_t at = 0; at < solver->depths->count; at++) {
        const struct step *step = &solver->depths->steps[at];
        struct encoding it = encoding_of(solver, at);
        if (it.instruction.kind == INSTRUCTION_PADDING)
            continue;
        if (!step->is_reached)
            spread(solver, at, dispatch);
        bool is_computed = it.instruction.kind == INSTRUCTION_JUMP && !it.instruction.target;
        if (is_computed && (follows_addition || step->before.pushed > dispatch.pushed))
            dispatch = step->before;
        /* add %reg, %reg; jmp *%reg */
        follows_addition = (it.opcode == 0x01 || it.opcode == 0x03) && it.is_direct;
    }
}

struct depths *depths_read(const uint8_t *code, size_t size)
{
    size_t count = 0;
    for (size_t at = 0; at < size; count++)
        at += encoding_read(code + at, size - at, at).instruction.size;
    struct depths *depths = memory_new(1, sizeof *depths + count * sizeof *depths->steps);
    struct solver solver = {.code = code, .size = size, .depths = depths};
    for (uint32_t at = 0; at < size; depths->count++) {
        depths->steps[depths->count] = (struct step){at, .before = {UNKNOWN, 0}};
        at += encoding_read(code + at, size - at, at).instruction.size;
    }
    for (uint32_t at = 0; at < count; at++) {
        struct encoding it = encoding_of(&solver, at);
        uint32_t target = target_of(&solver, at, &it);
        if (target != NONE)
            depths->steps[target].is_target = true;
    }
    spread(&solver, 0, (struct depth){0});
    spread_to_cases(&solver);
    for (unsigned trust = 0; trust < TRUSTS; trust++)
        free(solver.guesses[trust].items);
    return depths;
}

struct unwind_rule *depths_rule(const struct depths *depths, uint64_t offset)
{
    uint32_t step = step_at(depths, offset);
    if (step == NONE || depths->steps[step].before.pushed < 0)
        return NULL;
    struct depth depth = depths->steps[step].before;
    struct rule_builder builder = {.count = 0};
    unsigned pushed = (unsigned)depth.pushed;
    rule_add_relative(&builder, ENCODED_RSP, pushed + 8, SET_VALUE, SET_TOP);
    rule_add_relative(&builder, ENCODED_RSP, pushed, SET_SAVED, ENCODED_RIP);
    if (depth.frame_pointer)
        rule_add_relative(&builder, ENCODED_RSP, pushed - (unsigned)depth.frame_pointer, SET_SAVED,
                          ENCODED_RBP);
    return rule_finish(&builder, &(struct unwind_rule){.return_register = ENCODED_RIP});
}
