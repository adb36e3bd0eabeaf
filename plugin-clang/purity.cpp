#include "purity.h"

#include <llvm/IR/InstIterator.h>

#include "versions.h"

namespace ftrace
{

void keep_pure_calls(llvm::Module &module, const Origins &origins)
{
    llvm::SmallPtrSet<const llvm::Value *, 32> untraced;
    for (llvm::Function &function : module) {
        if (!function.isDeclaration() || origins.is_declared_pure(function.getName()))
            function.setAttributes(
                with_hidden_memory(module.getContext(), function.getAttributes()));
        else
            untraced.insert(&function);
    }
    for (llvm::Function &function : module) {
        for (llvm::Instruction &instruction : llvm::instructions(function)) {
            auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            if (call && !call->isInlineAsm() && !untraced.contains(call->getCalledOperand()))
                call->setAttributes(with_hidden_memory(module.getContext(), call->getAttributes()));
        }
    }
}

void keep_library_calls(llvm::Function &function, const clang::Decl &body)
{
    if (body.getAsFunction() && body.getAsFunction()->getBuiltinID())
        function.addFnAttr(llvm::Attribute::NoBuiltin);
    for (llvm::User *user : function.users())
        if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
            call->removeFnAttr(llvm::Attribute::Builtin);
}

} // namespace ftrace
