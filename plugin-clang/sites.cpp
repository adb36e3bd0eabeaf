#include "sites.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ftrace
{

static const char owner_attribute[] = "ftrace-descriptor";

// A site may become a call, so the code around it must stay out of the red zone. Asking for an
// aligned stack ensures that wherever the site is inlined, even by a linker without this plugin.
static InlineAsm *site_assembly(const ftrace_target &target, LLVMContext &context,
                                const ftrace_site &site, bool align_stack)
{
    return InlineAsm::get(FunctionType::get(Type::getVoidTy(context), false),
                          owned(ftrace_site_text(&target, &site)), target.llvm_clobbers,
                          /*hasSideEffects=*/true, align_stack);
}

void Sites::insert(ftrace_site_kind kind, Instruction *before) const
{
    ftrace_site site = model;
    site.kind = kind;
    LLVMContext &context = before->getContext();
    CallInst *call = IRBuilder<>(before).CreateCall(site_assembly(target, context, site, true));
    call->setOnlyAccessesInaccessibleMemory();
    for (auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoFree})
        call->addFnAttr(attribute);
    call->addFnAttr(Attribute::get(context, "call-inline-cost", "0"));
    if (kind == FTRACE_SITE_ARRIVE) // its address is its identity
        call->addFnAttr(Attribute::NoMerge);
}

void Sites::insert_on_edge(ftrace_site_kind kind, BasicBlock *from, BasicBlock *to) const
{
    insert(kind, SplitBlockPredecessors(to, from, ".site")->getTerminator());
}

void Sites::claim(Function &function) const
{
    function.addFnAttr(owner_attribute, model.descriptor);
}

std::optional<ftrace_site> as_site(const Instruction &instruction)
{
    const auto *call = dyn_cast<CallInst>(&instruction);
    const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
    ftrace_site site;
    if (assembly && ftrace_site_parse(StringRef(assembly->getAsmString()).str().c_str(), &site))
        return site;
    return std::nullopt;
}

void rewrite_site(const ftrace_target &target, Instruction &call, const ftrace_site &site)
{
    cast<CallInst>(call).setCalledOperand(site_assembly(target, call.getContext(), site, true));
}

Value *is_recording(IRBuilder<> &builder)
{
    static_assert(offsetof(ftrace_module_state, on) == 0);
    Module &module = *builder.GetInsertBlock()->getModule();
    auto *state =
        cast<GlobalVariable>(module.getOrInsertGlobal(FTRACE_STATE_SYMBOL, builder.getInt8Ty()));
    state->setVisibility(GlobalValue::HiddenVisibility);
    LoadInst *on = builder.CreateLoad(builder.getInt8Ty(), state, /*isVolatile=*/true);
    on->setMetadata("nosanitize", MDNode::get(builder.getContext(), {}));
    return builder.CreateIsNotNull(on);
}

bool drop_inlined_sites(Function &function)
{
    StringRef own = function.getFnAttribute(owner_attribute).getValueAsString();
    bool changed = false;
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        auto site = as_site(instruction);
        if (site && own != site->descriptor) {
            instruction.eraseFromParent();
            changed = true;
        }
    }
    return changed;
}

void settle_sites(const ftrace_target &target, Function &function, unsigned table)
{
    for (Instruction &instruction : instructions(function)) {
        if (auto site = as_site(instruction)) {
            site->table = table;
            cast<CallInst>(instruction)
                .setCalledOperand(site_assembly(target, function.getContext(), *site, false));
            function.addFnAttr(Attribute::NoRedZone);
        }
    }
}

} // namespace ftrace
