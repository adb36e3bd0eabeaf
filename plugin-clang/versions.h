// Everything that differs between the supported versions of Clang and LLVM.
#ifndef FTRACE_CLANG_VERSIONS_H
#define FTRACE_CLANG_VERSIONS_H

#include <clang/AST/Mangle.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/CodeGenOptions.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <functional>

#if LLVM_VERSION_MAJOR < 18
#include <dlfcn.h>
#include <llvm/Passes/PassPlugin.h>
#endif

namespace ftrace
{

using PipelineHook = std::function<void(llvm::PassBuilder &)>;

#if LLVM_VERSION_MAJOR < 18

// Here a pass can come only from a pass plugin, so this library names itself as one.
inline PipelineHook pipeline_hook;

extern "C" [[gnu::used, gnu::visibility("default")]] inline llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "ftrace", FTRACE_VERSION,
            [](llvm::PassBuilder &builder) { pipeline_hook(builder); }};
}

// False if the pass manager in use takes no hook.
inline bool add_pipeline_hook(clang::CodeGenOptions &options, PipelineHook hook)
{
    Dl_info self;
    if (options.LegacyPassManager || !dladdr(reinterpret_cast<void *>(&add_pipeline_hook), &self))
        return false;
    pipeline_hook = std::move(hook);
    options.PassPlugins.emplace_back(self.dli_fname);
    return true;
}

// Widens what a function or a call is said to touch by the memory that the program cannot name.
inline llvm::AttributeList with_hidden_memory(llvm::LLVMContext &context, llvm::AttributeList list)
{
    using llvm::Attribute;
    if (list.hasFnAttr(Attribute::ReadNone))
        list = list.addFnAttribute(context, Attribute::InaccessibleMemOnly);
    else if (list.hasFnAttr(Attribute::ArgMemOnly))
        list = list.addFnAttribute(context, Attribute::InaccessibleMemOrArgMemOnly);
    for (auto kind : {Attribute::ReadNone, Attribute::ReadOnly, Attribute::ArgMemOnly})
        list = list.removeFnAttribute(context, kind);
    return list;
}

inline clang::Stmt *block_of(clang::ASTContext &context, clang::Stmt *only, clang::SourceRange at)
{
    return clang::CompoundStmt::Create(context, only, at.getBegin(), at.getEnd());
}

inline llvm::Type *byte_pointer(llvm::LLVMContext &context)
{
    return llvm::Type::getInt8PtrTy(context);
}

using LambdaNumber = llvm::Optional<unsigned>;

#else

inline bool add_pipeline_hook(clang::CodeGenOptions &options, PipelineHook hook)
{
    options.PassBuilderCallbacks.push_back(std::move(hook));
    return true;
}

inline llvm::AttributeList with_hidden_memory(llvm::LLVMContext &context, llvm::AttributeList list)
{
    if (!list.hasFnAttr(llvm::Attribute::Memory))
        return list;
    auto effects = list.getMemoryEffects() | llvm::MemoryEffects::inaccessibleMemOnly();
    return list.addFnAttribute(context, llvm::Attribute::getWithMemoryEffects(context, effects));
}

inline clang::Stmt *block_of(clang::ASTContext &context, clang::Stmt *only, clang::SourceRange at)
{
    return clang::CompoundStmt::Create(context, only, {}, at.getBegin(), at.getEnd());
}

inline llvm::Type *byte_pointer(llvm::LLVMContext &context)
{
    return llvm::PointerType::getUnqual(context);
}

#if LLVM_VERSION_MAJOR < 21
using LambdaNumber = std::optional<unsigned>;
#else
using LambdaNumber = clang::UnsignedOrNone;
#endif

#endif

inline LambdaNumber no_lambda_number()
{
#if LLVM_VERSION_MAJOR < 21
    return {};
#else
    return std::nullopt;
#endif
}

} // namespace ftrace

#endif
