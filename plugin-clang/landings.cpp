#include "landings.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace ftrace
{

static bool is_idle(const Instruction &instruction)
{
    if (auto site = as_site(instruction))
        return site->kind == FTRACE_SITE_EXIT || site->kind == FTRACE_SITE_LAND;
    if (const auto *pad = dyn_cast<LandingPadInst>(&instruction))
        return pad->getNumClauses() == 0;
    if (instruction.isTerminator())
        return isa<BranchInst, SwitchInst, ResumeInst>(instruction);
    return instruction.isLifetimeStartOrEnd() ||
           (!instruction.mayHaveSideEffects() && !instruction.isEHPad());
}

void remove_cleanups(Function &function)
{
    SmallVector<InvokeInst *> idle;
    DenseMap<BasicBlock *, bool> is_idle_pad;
    for (BasicBlock &block : function) {
        auto *invoke = dyn_cast<InvokeInst>(block.getTerminator());
        if (!invoke)
            continue;
        auto [entry, is_new] = is_idle_pad.try_emplace(invoke->getUnwindDest());
        if (is_new)
            entry->second = all_of(depth_first(invoke->getUnwindDest()),
                                   [](BasicBlock *each) { return all_of(*each, is_idle); });
        if (entry->second)
            idle.push_back(invoke);
    }
    if (idle.empty())
        return;
    for (InvokeInst *invoke : idle)
        changeToCall(invoke);
    removeUnreachableBlocks(function);
    if (none_of(function, [](const BasicBlock &block) { return block.isEHPad(); }))
        function.setPersonalityFn(nullptr);
}

void mark_unwinding(Function &function, const Sites &sites)
{
    for (BasicBlock &block : function)
        if (LandingPadInst *pad = block.getLandingPadInst())
            sites.insert(FTRACE_SITE_UNWIND, pad->getNextNode());
}

} // namespace ftrace
