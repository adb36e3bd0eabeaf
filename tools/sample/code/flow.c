/* Compilers reorder blocks, so the open functions are carried along the edges of the control flow,
 * and changed at each site. The targets of a computed jump are unknown, but the code at them leads
 * back to what is known: so edges are followed backwards too. The edge after a call is false if the
 * callee never returns, and is trusted last. */
#include "sample/code/flow.h"

#include "base/search.h"
#include "runtime/hook_abi.h"
#include "sample/machine.h"

#define NONE UINT32_MAX

enum { DEPTH_LIMIT = 256 };

struct flow_span {
    uint64_t start;
    uint32_t nest;
};

/* In falling order of trust. */
enum trust { FORWARDS, BACKWARDS, PAST_A_CALL, PAST_A_DOUBTFUL_CALL, TRUSTS };

struct step {
    uint64_t address;
    struct instruction instruction;
    const struct site *site;
    uint32_t nest;              /* before it runs */
    uint32_t target;            /* a step */
    uint32_t first_in, next_in; /* chains the steps that jump to one */
    enum trust onwards;         /* of the edge to the next step; TRUSTS if there is none */
};

struct guess {
    uint32_t step, nest;
};

struct solver {
    struct flow *flow;
    ARRAY(struct step) steps;
    struct map nests;   /* by outer nest and descriptor */
    struct map entered; /* by descriptor: a nest that it is the top of */
    struct {
        ARRAY(struct guess) all;
        size_t taken;
    } guesses[TRUSTS];
};

static uint32_t push(struct solver *solver, uint32_t outer, uint32_t descriptor)
{
    uint64_t key = (uint64_t)outer << 32 | descriptor;
    if (!map_get(&solver->nests, key)) {
        map_put(&solver->nests, key, solver->flow->nests.count);
        *ARRAY_ADD(solver->flow->nests) = (struct nest){descriptor, outer};
    }
    return (uint32_t)map_get(&solver->nests, key);
}

/* The part of the nest that has the descriptor on top, or 0. */
static uint32_t down_to(const struct flow *flow, uint32_t nest, uint32_t descriptor)
{
    for (unsigned depth = 0; nest && depth < DEPTH_LIMIT; depth++) {
        if (flow->nests.items[nest].descriptor == descriptor)
            return nest;
        nest = flow->nests.items[nest].outer;
    }
    return 0;
}

static bool opens(const struct site *site)
{
    return site->kind == FTRACE_SITE_ENTER || site->kind == FTRACE_SITE_REENTER;
}

static bool closes(const struct site *site)
{
    return site->kind == FTRACE_SITE_EXIT || site->kind == FTRACE_SITE_TAIL;
}

/* The nest on the other side of a step. */
static uint32_t cross(struct solver *solver, const struct step *step, uint32_t nest, bool forwards)
{
    const struct site *site = step->site;
    if (!site || (!opens(site) && !closes(site)))
        return nest;
    if (opens(site) == forwards)
        return push(solver, nest, site->descriptor);
    uint32_t open = down_to(solver->flow, nest, site->descriptor);
    return open ? solver->flow->nests.items[open].outer : nest;
}

static void guess(struct solver *solver, enum trust trust, uint32_t step, uint32_t nest)
{
    if (trust < TRUSTS && step < solver->steps.count && solver->steps.items[step].nest == NONE)
        *ARRAY_ADD(solver->guesses[trust].all) = (struct guess){step, nest};
}

static void guess_backwards(struct solver *solver, enum trust trust, uint32_t from, uint32_t nest)
{
    const struct step *step = &solver->steps.items[from];
    if (trust < TRUSTS && step->nest == NONE)
        guess(solver, MAX(trust, BACKWARDS), from, cross(solver, step, nest, false));
}

static void assign(struct solver *solver, uint32_t at, uint32_t nest)
{
    struct step *steps = solver->steps.items, *step = &steps[at];
    step->nest = nest;
    uint32_t after = cross(solver, step, nest, true);
    if (step->site && opens(step->site))
        map_put(&solver->entered, step->site->descriptor, after);
    guess(solver, step->onwards, at + 1, after);
    guess(solver, FORWARDS, step->target, after);
    if (at)
        guess_backwards(solver, steps[at - 1].onwards, at - 1, nest);
    for (uint32_t from = step->first_in; from != NONE; from = steps[from].next_in)
        guess_backwards(solver, BACKWARDS, from, nest);
}

static void spread(struct solver *solver, uint32_t first, uint32_t nest)
{
    guess(solver, FORWARDS, first, nest);
    for (unsigned trust = 0; trust < TRUSTS;) {
        if (solver->guesses[trust].taken == solver->guesses[trust].all.count) {
            trust++;
            continue;
        }
        struct guess next = solver->guesses[trust].all.items[solver->guesses[trust].taken++];
        if (solver->steps.items[next.step].nest == NONE)
            assign(solver, next.step, next.nest);
        trust = 0;
    }
}

/* What remains is joined to the entry by no edge that is known: landing pads, and the cases of a
 * switch that end in another computed jump. */
static void spread_to_the_rest(struct solver *solver)
{
    const struct step *steps = solver->steps.items;
    for (uint32_t at = 0; at < solver->steps.count; at++) {
        const struct site *site = steps[at].site;
        if (site && (closes(site) || site->kind == FTRACE_SITE_LAND) &&
            map_get(&solver->entered, site->descriptor))
            spread(solver, at, (uint32_t)map_get(&solver->entered, site->descriptor));
    }
    for (uint32_t at = 1, dispatch = NONE; at < solver->steps.count; at++) {
        const struct step *last = &steps[at - 1];
        if (last->instruction.kind == INSTRUCTION_JUMP && !last->instruction.target && last->nest)
            dispatch = last->nest;
        spread(solver, at, dispatch != NONE ? dispatch : last->nest);
    }
}

static bool may_return(const struct contents *contents, struct symbol *symbol)
{
    size_t size;
    const uint8_t *code = contents_code(contents, symbol, &size);
    for (size_t at = 0; !symbol->ending && at < size;) {
        struct instruction next = machine_decode(code + at, size - at, symbol->start + at);
        bool jumps = next.kind == INSTRUCTION_JUMP || next.kind == INSTRUCTION_BRANCH;
        if (next.kind == INSTRUCTION_RETURN || (jumps && next.target - symbol->start >= size))
            symbol->ending = SYMBOL_MAY_RETURN;
        at += next.size;
    }
    if (!symbol->ending)
        symbol->ending = size ? SYMBOL_NEVER_RETURNS : SYMBOL_MAY_RETURN;
    return symbol->ending == SYMBOL_MAY_RETURN;
}

static enum trust trust_onwards(const struct contents *contents, const struct step *step,
                                const struct step *next)
{
    const struct instruction *instruction = &step->instruction;
    if (instruction->kind != INSTRUCTION_CALL)
        return instruction->kind > INSTRUCTION_BRANCH ? TRUSTS : FORWARDS;
    struct symbol *callee = contents_symbol(contents, instruction->target);
    if (callee && callee->start == instruction->target && !may_return(contents, callee))
        return TRUSTS;
    return next->first_in != NONE || next->instruction.kind == INSTRUCTION_PADDING
               ? PAST_A_DOUBTFUL_CALL
               : PAST_A_CALL;
}

static int compare_address(const void *item, const void *address)
{
    return *(const uint64_t *)item < *(const uint64_t *)address ? -1 : 0;
}

static void read_steps(struct solver *solver, const struct contents *contents,
                       const struct symbol *symbol)
{
    size_t size, count;
    const uint8_t *code = contents_code(contents, symbol, &size);
    const struct site *site = contents_sites(contents, symbol, &count), *end = site + count;
    for (size_t at = 0; at < size;) {
        struct step *step = ARRAY_ADD(solver->steps);
        *step = (struct step){symbol->start + at, .nest = NONE, NONE, NONE, NONE, TRUSTS};
        step->instruction = machine_decode(code + at, size - at, step->address);
        at += step->instruction.size;
        while (site < end && site->address < symbol->start + at)
            step->site = site++;
    }
    struct step *steps = solver->steps.items;
    count = solver->steps.count;
    for (uint32_t at = 0; at < count; at++) {
        const uint64_t *address = &steps[at].instruction.target;
        if (steps[at].instruction.kind == INSTRUCTION_CALL || *address - symbol->start >= size)
            continue;
        size_t target = search_before(address, steps, count - 1, sizeof *steps, compare_address);
        steps[at].target = (uint32_t)target;
        steps[at].next_in = steps[target].first_in;
        steps[target].first_in = at;
    }
    for (uint32_t at = 0; at + 1 < count; at++)
        steps[at].onwards = trust_onwards(contents, &steps[at], &steps[at + 1]);
}

/* It is the function that is closed without being opened, or else the one that all begins with. */
static void find_root(struct solver *solver)
{
    struct flow *flow = solver->flow;
    for (size_t at = 0; at < solver->steps.count; at++) {
        const struct step *step = &solver->steps.items[at];
        if (!step->site || step->nest || step->site->kind == FTRACE_SITE_UNWIND)
            continue;
        if (closes(step->site)) {
            flow->root = step->site->descriptor;
            flow->is_part = true;
            return;
        }
        flow->root =
            !flow->root || flow->root == step->site->descriptor ? step->site->descriptor : NONE;
    }
    if (flow->root == NONE)
        flow->root = 0;
}

static void add_spans(struct solver *solver)
{
    struct flow *flow = solver->flow;
    for (size_t at = 0; at < solver->steps.count; at++) {
        const struct step *step = &solver->steps.items[at];
        uint32_t nest = step->nest;
        if (!at || nest != flow->spans.items[flow->spans.count - 1].nest)
            *ARRAY_ADD(flow->spans) = (struct flow_span){step->address, nest};
    }
}

static void add_blames(struct solver *solver)
{
    const struct step *steps = solver->steps.items;
    uint64_t next = 0;
    for (size_t at = solver->steps.count; at--;) {
        const struct site *last = at && steps[at].first_in == NONE ? steps[at - 1].site : NULL;
        bool is_overhead =
            last && (steps[at].site || opens(last) || last->kind == FTRACE_SITE_LEAF);
        if (!steps[at].site || !next)
            next = steps[at].address;
        if (steps[at].site || is_overhead)
            map_put(&solver->flow->near_sites, steps[at].address, next << 1 | is_overhead);
    }
}

struct flow *flow_read(const struct contents *contents, const struct symbol *symbol)
{
    struct solver solver = {.flow = memory_new(1, sizeof *solver.flow)};
    *ARRAY_ADD(solver.flow->nests) = (struct nest){0};
    read_steps(&solver, contents, symbol);
    spread(&solver, 0, 0);
    spread_to_the_rest(&solver);
    find_root(&solver);
    add_spans(&solver);
    if (machine.stops_late)
        add_blames(&solver);
    for (unsigned trust = 0; trust < TRUSTS; trust++)
        free(solver.guesses[trust].all.items);
    free(solver.steps.items);
    map_free(&solver.nests);
    map_free(&solver.entered);
    return solver.flow;
}

uint32_t flow_nest(const struct flow *flow, uint64_t address)
{
    size_t before = search_before(&(uint64_t){address + 1}, flow->spans.items, flow->spans.count,
                                  sizeof *flow->spans.items, compare_address);
    return before ? flow->spans.items[before - 1].nest : 0;
}

struct flow_blame flow_blame(const struct flow *flow, uint64_t address)
{
    uint64_t found = map_get(&flow->near_sites, address);
    return (struct flow_blame){found ? found >> 1 : address, found & 1};
}

void flow_free(struct flow *flow)
{
    if (!flow)
        return;
    free(flow->nests.items);
    free(flow->spans.items);
    map_free(&flow->near_sites);
    free(flow);
}
