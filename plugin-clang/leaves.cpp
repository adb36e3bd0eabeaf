#include "leaves.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ftrace
{

// A leaf has no duration, so it may stand for no more work than the clock could resolve.
static const unsigned leaf_instruction_limit = 8;

// What may fault stays inside a frame, so that the stack at a crash names the right function.
static bool is_quick_and_safe(const Instruction &instruction)
{
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
        return store->isSimple() && isDereferenceablePointer(store->getPointerOperand(),
                                                             store->getValueOperand()->getType(),
                                                             store->getModule()->getDataLayout());
    // Some intrinsics, and frem, become library calls.
    if (isa<CallInst>(instruction))
        return isa<MinMaxIntrinsic>(instruction);
    return instruction.getOpcode() != Instruction::FRem &&
           isSafeToSpeculativelyExecute(&instruction);
}

static Instruction *exit_close_after(Instruction &enter, StringRef descriptor)
{
    unsigned work = 0;
    for (Instruction *at = enter.getNextNode(); at; at = at->getNextNode()) {
        if (auto site = as_site(*at))
            return site->kind == FTRACE_SITE_EXIT && descriptor == site->descriptor ? at : nullptr;
        const auto *intrinsic = dyn_cast<IntrinsicInst>(at);
        if (intrinsic && intrinsic->isAssumeLikeIntrinsic()) // no code, debug records included
            continue;
        if (++work > leaf_instruction_limit || !is_quick_and_safe(*at))
            break;
    }
    return nullptr;
}

void fuse_leaves(const ftrace_target &target, Function &function)
{
    for (BasicBlock &block : function) {
        for (Instruction &instruction : block) {
            auto site = as_site(instruction);
            if (!site || site->kind != FTRACE_SITE_ENTER)
                continue;
            if (Instruction *exit = exit_close_after(instruction, site->descriptor)) {
                exit->eraseFromParent();
                site->kind = FTRACE_SITE_LEAF;
                rewrite_site(target, instruction, *site);
            }
        }
    }
}

} // namespace ftrace
