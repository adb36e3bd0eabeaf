#include "coroutines.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ftrace
{

// Clang branches on each suspension: by default it has suspended, and in each case it has resumed.
static SmallVector<SwitchInst *> suspension_branches(Function &function)
{
    SmallVector<SwitchInst *> branches;
    for (BasicBlock &block : function) {
        auto *branch = dyn_cast<SwitchInst>(block.getTerminator());
        auto *call = branch ? dyn_cast<CallInst>(branch->getCondition()) : nullptr;
        if (call && call->getIntrinsicID() == Intrinsic::coro_suspend)
            branches.push_back(branch);
    }
    return branches;
}

// The last call before `suspend`, which may end the block before.
static CallBase *call_before(Instruction &suspend)
{
    for (Instruction *at = suspend.getPrevNode(); at; at = at->getPrevNode())
        if (isa<CallBase>(at) && !at->isLifetimeStartOrEnd())
            return cast<CallBase>(at);
    BasicBlock *before = suspend.getParent()->getSinglePredecessor();
    return before ? dyn_cast<CallBase>(before->getTerminator()) : nullptr;
}

// A transfer to another coroutine becomes a tail call, so the frame must close before it.
static void mark_suspension(Instruction &suspend, const Sites &sites)
{
    CallBase *last = call_before(suspend);
    StringRef callee = last ? last->getCalledOperand()->getName() : "";
    if (callee == "llvm.coro.resume") {
        sites.insert(FTRACE_SITE_EXIT, last);
    } else if (callee == "llvm.coro.await.suspend.handle") {
        // This calls a wrapper, made for this one co_await, and transfers to what that returns.
        auto *wrapper = cast<Function>(last->getArgOperand(2));
        sites.claim(*wrapper);
        for (BasicBlock &block : *wrapper)
            if (isa<ReturnInst>(block.getTerminator()))
                sites.insert(FTRACE_SITE_EXIT, block.getTerminator());
    } else {
        sites.insert(FTRACE_SITE_EXIT, &suspend);
    }
}

BlockSet mark_suspensions(Function &function, const Sites &sites)
{
    SmallVector<SwitchInst *> branches = suspension_branches(function);
    SetVector<BasicBlock *> closed;
    BlockSet suspending;
    for (SwitchInst *branch : branches) {
        mark_suspension(*cast<Instruction>(branch->getCondition()), sites);
        for (auto resumed : branch->cases())
            sites.insert_on_edge(FTRACE_SITE_REENTER, branch->getParent(),
                                 resumed.getCaseSuccessor());
        suspending.insert(branch->getParent());
        closed.insert(branch->getDefaultDest());
    }
    for (size_t i = 0; i < closed.size(); i++)
        for (BasicBlock *next : successors(closed[i]))
            if (!next->isEHPad())
                closed.insert(next);

    // A coroutine that has run to its end, or was destroyed, joins the same way out.
    for (BasicBlock *block : closed)
        for (BasicBlock *from : SetVector<BasicBlock *>(pred_begin(block), pred_end(block)))
            if (!closed.contains(from) && !suspending.contains(from))
                sites.insert_on_edge(FTRACE_SITE_EXIT, from, block);
    return BlockSet(closed.begin(), closed.end());
}

std::string place_coroutine_values(Function &function, const Sites &sites)
{
    Instruction *frame = nullptr;
    SmallVector<Instruction *> resumptions;
    for (Instruction &each : instructions(function)) {
        if (auto *call = dyn_cast<IntrinsicInst>(&each);
            call && call->getIntrinsicID() == Intrinsic::coro_begin)
            frame = call;
        else if (auto site = frame ? as_site(each) : std::nullopt;
                 site && site->kind == FTRACE_SITE_REENTER)
            resumptions.push_back(&each);
    }
    if (!frame)
        return "";
    ftrace_source_value value = ftrace_coroutine_value();
    std::string text = owned(ftrace_values_text(sites.descriptor(), &value, 1));
    resumptions.push_back(frame);
    for (Instruction *start : resumptions)
        sites.insert_value(value, frame, start->getNextNode());
    return text;
}

} // namespace ftrace
