#include "loops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "sites.h"

using namespace llvm;

namespace ftrace
{

static const char has_copy[] = "ftrace.loop.has_copy";
static const unsigned loop_instruction_limit = 400;

static bool has_sites(const Loop &loop)
{
    return any_of(loop.blocks(), [](const BasicBlock *block) {
        return any_of(*block, [](const Instruction &each) { return as_site(each).has_value(); });
    });
}

// Recording that starts during the copy misses the rest of it. That is sound only for a loop that
// can neither start recording nor see that another thread has.
static bool is_self_contained(const Loop &loop)
{
    unsigned size = 0;
    for (const BasicBlock *block : loop.blocks()) {
        for (const Instruction &instruction : *block) {
            if (as_site(instruction) || isa<DbgInfoIntrinsic>(instruction))
                continue;
            if (++size > loop_instruction_limit || instruction.isVolatile() ||
                instruction.isAtomic() ||
                (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction)))
                return false;
        }
    }
    return loop.isSafeToClone();
}

// `loop` has a preheader, and its values leave it only through the phis of its exits.
static void add_copy(Loop &loop)
{
    BasicBlock *header = loop.getHeader();
    Instruction *way_in = loop.getLoopPreheader()->getTerminator();
    ValueToValueMapTy copies;
    SmallVector<BasicBlock *> blocks;
    for (BasicBlock *block : loop.blocks()) {
        blocks.push_back(CloneBasicBlock(block, copies, ".off", header->getParent()));
        copies[block] = blocks.back();
    }
    remapInstructionsInBlocks(blocks, copies);

    SmallVector<Loop::Edge> exits;
    loop.getExitEdges(exits);
    for (auto [from, exit] : exits) {
        for (PHINode &phi : exit->phis()) {
            Value *value = phi.getIncomingValueForBlock(from);
            Value *copy = copies.lookup(value);
            phi.addIncoming(copy ? copy : value, cast<BasicBlock>(copies[from]));
        }
    }
    for (BasicBlock *block : blocks)
        for (Instruction &instruction : make_early_inc_range(*block))
            if (as_site(instruction))
                instruction.eraseFromParent();

    IRBuilder<> builder(way_in);
    builder.CreateCondBr(is_recording(builder), header, cast<BasicBlock>(copies[header]));
    way_in->eraseFromParent();
    addStringMetadataToLoop(&loop, has_copy, 1);
    loop.setLoopAlreadyUnrolled();
}

bool copy_loops_without_sites(Function &function, FunctionAnalysisManager &analyses)
{
    auto &loops = analyses.getResult<LoopAnalysis>(function);
    SmallVector<Loop *> sited, chosen;
    for (Loop *loop : loops.getLoopsInPreorder())
        if (loop->isInnermost() && has_sites(*loop) && !findOptionMDForLoop(loop, has_copy))
            sited.push_back(loop);
    if (sited.empty())
        return false;

    auto &tree = analyses.getResult<DominatorTreeAnalysis>(function);
    auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    auto &assumptions = analyses.getResult<AssumptionAnalysis>(function);
    for (Loop *loop : sited) {
        if (function.hasOptSize() || !is_self_contained(*loop))
            continue;
        simplifyLoop(loop, &tree, &loops, &evolution, &assumptions, nullptr, false);
        if (loop->isLoopSimplifyForm() && evolution.hasLoopInvariantBackedgeTakenCount(loop))
            chosen.push_back(loop);
    }
    for (Loop *loop : chosen)
        formLCSSA(*loop, tree, &loops, &evolution);
    for (Loop *loop : chosen)
        add_copy(*loop);
    // Otherwise a pragma that asks for vectors draws a warning, which -Werror makes fatal.
    for (Loop *loop : sited)
        addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
    return true;
}

} // namespace ftrace
