#include "purity.h"

#include <llvm/IR/InstIterator.h>

#include "origins.h"
#include "versions.h"

namespace ftrace
{

static bool may_hold_sites(clang::CodeGenerator &generator, const llvm::Function &callee)
{
    if (!callee.isDeclaration())
        return true;
    const clang::Decl *declaration = generator.GetDeclForMangledName(callee.getName());
    const clang::FunctionDecl *function = declaration ? declaration->getAsFunction() : nullptr;
    return function && !function->getBuiltinID() && !in_system_header(*function);
}

void keep_pure_calls(clang::CodeGenerator &generator)
{
    llvm::Module &module = *generator.GetModule();
    llvm::SmallPtrSet<const llvm::Value *, 32> untraced;
    for (llvm::Function &function : module) {
        if (may_hold_sites(generator, function))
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
