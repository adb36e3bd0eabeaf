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

static CallInst *call_site(InlineAsm *assembly, ArrayRef<Value *> words, Instruction *before)
{
    CallInst *call = IRBuilder<>(before).CreateCall(assembly, words);
    for (auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoFree})
        call->addFnAttr(attribute);
    call->addFnAttr(Attribute::get(before->getContext(), "call-inline-cost", "0"));
    return call;
}

void Sites::insert(ftrace_site_kind kind, Instruction *before) const
{
    ftrace_site site = model;
    site.kind = kind;
    CallInst *call = call_site(site_assembly(target, before->getContext(), site, true), {}, before);
    call->setOnlyAccessesInaccessibleMemory();
    if (kind == FTRACE_SITE_ARRIVE) // its address is its identity
        call->addFnAttr(Attribute::NoMerge);
}

void Sites::insert_value(const ftrace_source_value &value, ArrayRef<Value *> words,
                         Instruction *before) const
{
    static const char *const operands[] = {"${0:x}", "${1:x}"};
    ftrace_site site = model;
    site.kind = FTRACE_SITE_VALUE;
    std::string constraints;
    SmallVector<Type *> types;
    for (Value *word : words) {
        (constraints += target.values->llvm_constraints[types.size()]) += ',';
        types.push_back(word->getType());
    }
    constraints += std::string(target.values->llvm_clobbers) + ',' + target.llvm_clobbers;
    InlineAsm *assembly = InlineAsm::get(
        FunctionType::get(Type::getVoidTy(before->getContext()), types, false),
        owned(ftrace_value_site_text(&target, &site, value.state, operands, words.size())),
        constraints, /*hasSideEffects=*/true, /*isAlignStack=*/true);
    CallInst *call = call_site(assembly, words, before);
    call->setMetadata("nosanitize", MDNode::get(before->getContext(), {}));
    if (!ftrace_value_reads_memory(&value))
        call->setOnlyAccessesInaccessibleMemory();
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

bool serves_values(const Instruction &instruction)
{
    if (auto site = as_site(instruction))
        return site->kind == FTRACE_SITE_VALUE;
    return (isa<CastInst, ExtractValueInst>(instruction) || instruction.isShift()) &&
           !instruction.use_empty() && all_of(instruction.users(), [](const User *user) {
               return serves_values(*cast<Instruction>(user));
           });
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
        if (auto site = as_site(instruction); site && site->kind != FTRACE_SITE_VALUE) {
            site->table = table;
            cast<CallInst>(instruction)
                .setCalledOperand(site_assembly(target, function.getContext(), *site, false));
            function.addFnAttr(Attribute::NoRedZone);
        }
    }
}

} // namespace ftrace
