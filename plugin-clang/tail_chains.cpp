#include "tail_chains.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "chains.h"
#include "sites.h"
#include "tail_calls.h"
#include "versions.h"

using namespace llvm;

namespace ftrace
{
namespace
{

const char kept_attribute[] = "ftrace-keeps-tail-calls";

// A function or a signature, and those that a tail call may lead to from there.
struct Vertex {
    Function *function = nullptr;
    std::vector<Vertex *> next;
};

struct TailGraphTraits {
    using NodeRef = Vertex *;
    using ChildIteratorType = std::vector<Vertex *>::iterator;
    // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name
    static NodeRef getEntryNode(Vertex *root) { return root; }
    static ChildIteratorType child_begin(NodeRef vertex) { return vertex->next.begin(); }
    static ChildIteratorType child_end(NodeRef vertex) { return vertex->next.end(); }
};

SmallVector<CallInst *> tail_calls_in(Function &function)
{
    SmallVector<CallInst *> calls;
    for (Instruction &instruction : instructions(function))
        if (auto *call = dyn_cast<CallInst>(&instruction); call && precedes_exit(*call))
            calls.push_back(call);
    return calls;
}

Value *word_at_return(IRBuilder<> &builder)
{
    Value *address = builder.CreateIntrinsic(Intrinsic::returnaddress, {}, {builder.getInt32(0)});
    Type *word = builder.getInt32Ty();
    LoadInst *load =
        builder.CreateAlignedLoad(word, builder.CreateBitCast(address, pointer_to(word)), Align(1));
    load->setMetadata("nosanitize", MDNode::get(builder.getContext(), {}));
    return load;
}

// `call` begins a block of its own, which returns.
void keep(const ftrace_target &target, CallInst &call)
{
    BasicBlock *nest = call.getParent(), *before = nest->getSinglePredecessor();
    Function *function = nest->getParent();
    ValueToValueMapTy copies;
    BasicBlock *jump = CloneBasicBlock(nest, copies, ".jump", function);
    remapInstructionsInBlocks(SmallVector<BasicBlock *>{jump}, copies);
    auto *copy = cast<CallInst>(copies[&call]);
    ftrace_site last{};
    for (Instruction &instruction : make_early_inc_range(*jump)) {
        if (auto site = as_site(instruction)) {
            last = *site;
            if (site->kind != FTRACE_SITE_VALUE)
                Sites(target, last).insert(FTRACE_SITE_TAIL, copy);
            instruction.eraseFromParent();
        }
    }

    before->getTerminator()->eraseFromParent();
    BasicBlock *if_recording = BasicBlock::Create(call.getContext(), "", function, nest);
    IRBuilder<> builder(before);
    MDNode *unlikely = MDBuilder(call.getContext()).createBranchWeights(1, 2000);
    builder.CreateCondBr(is_recording(builder), if_recording, jump, unlikely);
    builder.SetInsertPoint(if_recording);
    builder.CreateCondBr(
        builder.CreateICmpNE(word_at_return(builder), builder.getInt32(target.chain_mark)), nest,
        jump, unlikely);

    Instruction *after = call.getNextNode();
    builder.SetInsertPoint(after);
    builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                      owned(ftrace_chain_mark_text(&target)), "",
                                      /*hasSideEffects=*/true));
    Sites(target, last).insert(FTRACE_SITE_UNWIND, after);
}

} // namespace

void note_tail_calls_are_kept(Function &function)
{
    function.addFnAttr(kept_attribute);
}

void find_chains(Module &module)
{
    Vertex root;
    std::map<const void *, Vertex> vertices; // by function, or by type
    for (Function &function : module) {
        Vertex &caller = vertices[&function];
        caller.function = &function;
        root.next.push_back(&caller);
        if (function.hasAddressTaken() || !function.hasLocalLinkage())
            vertices[function.getFunctionType()].next.push_back(&caller);
        for (CallInst *call : tail_calls_in(function)) {
            const void *callee = call->getCalledFunction();
            caller.next.push_back(&vertices[callee ? callee : call->getFunctionType()]);
        }
    }
    for (auto group = scc_iterator<Vertex *, TailGraphTraits>::begin(&root); !group.isAtEnd();
         ++group)
        for (Vertex *vertex : *group)
            if (vertex->function && group.hasCycle())
                note_tail_calls_are_kept(*vertex->function);
}

void keep_chains(const ftrace_target &target, Function &function, FunctionAnalysisManager &analyses)
{
    if (!function.hasFnAttribute(kept_attribute) || function.hasOptNone() ||
        function.callsFunctionThatReturnsTwice() ||
        function.getFnAttribute("disable-tail-calls").getValueAsBool())
        return;
    SmallVector<CallInst *> calls = tail_calls_in(function);
    if (calls.empty())
        return;
    for (CallInst *call : calls) {
        isolate_tail_call(*call);
        call->getParent()->splitBasicBlock(call);
        keep(target, *call);
    }
    EliminateUnreachableBlocks(function);
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
    // This finds which calls may reuse the frame. It last ran while they were invokes.
    analyses.invalidate(function, PreservedAnalyses::none());
    TailCallElimPass().run(function, analyses);
    analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace ftrace
