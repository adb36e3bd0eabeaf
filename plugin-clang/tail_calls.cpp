// The front end carries a result to the function's one return through local variables, and
// through the blocks that end their lifetimes. This follows that path, and copies it.
#include "tail_calls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "sites.h"

using namespace llvm;

namespace ftrace
{
namespace
{

Value *local_behind(Value *pointer)
{
    return dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
}

class ReturnPath
{
  public:
    bool has_exit = false;

    // False if anything but moves and exit sites lies between `call` and a return of its result.
    bool follow(CallBase &call)
    {
        results.insert(&call);
        SmallPtrSet<BasicBlock *, 8> seen;
        BasicBlock *from = nullptr;
        for (Instruction *at = call.getNextNode();;) {
            if (auto *exit = dyn_cast<ReturnInst>(at)) {
                steps.emplace_back(at, nullptr);
                return !exit->getReturnValue() || results.contains(exit->getReturnValue());
            }
            if (!at->isTerminator()) {
                if (!take(*at, from))
                    return false;
                at = at->getNextNode();
                continue;
            }
            from = at->getParent();
            BasicBlock *next = successor(*at);
            if (!next || !seen.insert(next).second)
                return false;
            at = &next->front();
        }
    }

    // Replaces what follows `call` in its block.
    void copy_after(CallBase &call) const
    {
        BasicBlock *block = call.getParent();
        block->splitBasicBlock(call.getNextNode());
        block->getTerminator()->eraseFromParent();
        IRBuilder<> builder(block);
        ValueToValueMapTy copies;
        for (auto [step, incoming] : steps) {
            if (incoming) {
                Value *copy = copies.lookup(incoming);
                copies[step] = copy ? copy : incoming;
                continue;
            }
            Instruction *copy = builder.Insert(step->clone());
            RemapInstruction(copy, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
            copies[step] = copy;
        }
    }

  private:
    bool take(Instruction &step, BasicBlock *from)
    {
        if (step.isLifetimeStartOrEnd() || isa<DbgInfoIntrinsic>(step))
            return true;
        if (serves_values(step)) {
            steps.emplace_back(&step, nullptr);
            return true;
        }
        if (auto site = as_site(step)) {
            steps.emplace_back(&step, nullptr);
            has_exit = true;
            return site->kind == FTRACE_SITE_EXIT;
        }
        if (step.isVolatile() || step.isAtomic())
            return false;
        auto *phi = dyn_cast<PHINode>(&step);
        steps.emplace_back(&step, phi ? phi->getIncomingValueForBlock(from) : nullptr);
        if (phi)
            return move(steps.back().second, phi);
        if (auto *store = dyn_cast<StoreInst>(&step))
            return move(store->getValueOperand(), local_behind(store->getPointerOperand()));
        if (auto *load = dyn_cast<LoadInst>(&step))
            return move(local_behind(load->getPointerOperand()), load);
        if (auto *copy = dyn_cast<MemCpyInst>(&step))
            return move(local_behind(copy->getSource()), local_behind(copy->getDest()));
        if (isa<BitCastInst, ZExtInst, TruncInst, PtrToIntInst, IntToPtrInst, ExtractValueInst>(
                step))
            return move(step.getOperand(0), &step);
        if (auto *insert = dyn_cast<InsertValueInst>(&step))
            return move(insert->getInsertedValueOperand(), insert);
        return isa<GetElementPtrInst>(step);
    }

    bool move(Value *from, Value *to)
    {
        if (!from || !to)
            return false;
        if (results.contains(from))
            results.insert(to);
        else
            results.erase(to);
        ConstantInt *known = constant(from);
        constants[to] = known;
        return true;
    }

    ConstantInt *constant(Value *value) const
    {
        return isa<ConstantInt>(value) ? cast<ConstantInt>(value) : constants.lookup(value);
    }

    // After a scope's cleanups, a switch on a number stored earlier picks where to go on.
    BasicBlock *successor(Instruction &terminator) const
    {
        if (auto *branch = dyn_cast<BranchInst>(&terminator))
            return branch->getParent()->getUniqueSuccessor();
        auto *choice = dyn_cast<SwitchInst>(&terminator);
        ConstantInt *number = choice ? constant(choice->getCondition()) : nullptr;
        return number ? choice->findCaseValue(number)->getCaseSuccessor() : nullptr;
    }

    SmallVector<std::pair<Instruction *, Value *>> steps; // each phi with the value that it takes
    SmallPtrSet<Value *, 8> results;                      // values and locals holding the result
    DenseMap<Value *, ConstantInt *> constants;
};

bool needs_callers_frame(const CallBase &call)
{
    return any_of(call.args(), [&](const Use &argument) {
        return local_behind(argument) && !call.isByValArgument(call.getArgOperandNo(&argument));
    });
}

bool could_jump(const CallBase &call)
{
    return isa<CallInst>(call) && !call.isInlineAsm() && !isa<IntrinsicInst>(call) &&
           !needs_callers_frame(call);
}

} // namespace

bool precedes_exit(CallBase &call)
{
    ReturnPath path;
    return could_jump(call) && path.follow(call) && path.has_exit;
}

bool isolate_tail_call(CallBase &call)
{
    ReturnPath path;
    if (!could_jump(call) || !path.follow(call))
        return false;
    path.copy_after(call);
    return true;
}

} // namespace ftrace
