#include "instrument.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "coroutines.h"
#include "tail_calls.h"
#include "versions.h"

using namespace llvm;

namespace ftrace
{

static bool may_return_twice(const CallBase &call)
{
    if (call.hasFnAttr(Attribute::ReturnsTwice) ||
        call.getIntrinsicID() == Intrinsic::eh_sjlj_setjmp)
        return true;
    // Clang does not mark swapcontext, nor any of these under -fno-builtin.
    static const StringRef names[] = {"setjmp",     "sigsetjmp",   "vfork",
                                      "getcontext", "swapcontext", "savectx"};
    const Value *callee = call.getCalledOperand()->stripPointerCasts();
    return isa<Function>(callee) && is_contained(names, callee->getName().ltrim('_'));
}

static void mark_arrival(CallBase &call, const Sites &sites)
{
    if (auto *invoke = dyn_cast<InvokeInst>(&call))
        sites.insert_on_edge(FTRACE_SITE_ARRIVE, invoke->getParent(), invoke->getNormalDest());
    else
        sites.insert(FTRACE_SITE_ARRIVE, call.getNextNode());
}

static bool lets_exception_out(const CallBase &call)
{
    return isa<CallInst>(call) && !call.doesNotThrow() && !call.isInlineAsm() &&
           call.getIntrinsicID() == Intrinsic::not_intrinsic;
}

// Gives `calls` a landing pad that does nothing but carry on unwinding.
static void add_cleanup(Function &function, ArrayRef<CallInst *> calls, StringRef personality)
{
    BasicBlock *pad = BasicBlock::Create(function.getContext(), "ftrace.unwind", &function);
    IRBuilder<> builder(pad);
    if (!function.hasPersonalityFn()) {
        auto *type = FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/true);
        Value *routine = function.getParent()->getOrInsertFunction(personality, type).getCallee();
        function.setPersonalityFn(cast<Constant>(routine));
    }
    Type *pointer = pointer_to(builder.getInt8Ty());
    builder.CreateResume(
        builder.CreateLandingPad(StructType::get(pointer, builder.getInt32Ty()), 0));
    // Last first, so that each split moves only the instructions up to the one before it.
    for (CallInst *call : reverse(calls))
        changeToInvokeAndSplitBasicBlock(call, pad);
}

static void mark_landings(Function &function, const Sites &sites, const Placement &placement)
{
    for (BasicBlock &block : function) {
        if (LandingPadInst *pad = block.getLandingPadInst()) {
            if (placement.is_last_pass) // no UNWIND site will close a frame whose pad is skipped
                pad->setCleanup(true);
            sites.insert(FTRACE_SITE_LAND, pad->getNextNode());
        }
        if (isa<ResumeInst>(block.getTerminator()))
            sites.insert(FTRACE_SITE_EXIT, block.getTerminator());
    }
}

static Instruction *first_after_allocas(Function &function)
{
    Instruction *first = &function.getEntryBlock().front();
    while (isa<AllocaInst>(first))
        first = first->getNextNode();
    return first;
}

bool calls_nothing(const Function &function)
{
    return none_of(instructions(function), [](const Instruction &instruction) {
        const auto *call = dyn_cast<CallBase>(&instruction);
        return call && (!isa<IntrinsicInst>(call) ||
                        call->getCalledOperand()->getName().contains("llvm.coro."));
    });
}

void instrument(Function &function, const Sites &sites, const Placement &placement)
{
    sites.claim(function);
    sites.insert(FTRACE_SITE_ENTER, first_after_allocas(function));
    BlockSet suspended = mark_suspensions(function, sites);

    SmallVector<CallBase *> calls;
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call && !suspended.contains(call->getParent()))
            calls.push_back(call);
    }

    BlockSet exited = suspended; // blocks whose return needs no site
    SmallVector<CallInst *> throwing;
    for (CallBase *call : calls) {
        bool twice = may_return_twice(*call);
        if (call->isMustTailCall() || (placement.exits_before_tail_calls && !twice &&
                                       suspended.empty() && isolate_tail_call(*call))) {
            sites.insert(FTRACE_SITE_EXIT, call);
            exited.insert(call->getParent());
            continue;
        }
        if (twice)
            mark_arrival(*call, sites);
        if (lets_exception_out(*call) && !call->hasFnAttr(Attribute::ReturnsTwice))
            throwing.push_back(cast<CallInst>(call));
    }

    for (BasicBlock &block : function)
        if (isa<ReturnInst>(block.getTerminator()) && !exited.contains(&block))
            sites.insert(FTRACE_SITE_EXIT, block.getTerminator());

    if (!placement.personality.empty() && !function.doesNotThrow() && !throwing.empty())
        add_cleanup(function, throwing, placement.personality);
    mark_landings(function, sites, placement);
}

} // namespace ftrace
