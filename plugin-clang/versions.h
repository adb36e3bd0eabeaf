// Everything that differs between the supported versions of Clang and LLVM.
#ifndef FTRACE_CLANG_VERSIONS_H
#define FTRACE_CLANG_VERSIONS_H

#include <clang/AST/DeclCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/CodeGenOptions.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <functional>

#if LLVM_VERSION_MAJOR >= 16
#include <llvm/Support/ModRef.h>
#endif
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
#endif

// False if the pass manager in use takes no hook.
inline bool add_pipeline_hook(clang::CodeGenOptions &options, PipelineHook hook)
{
#if LLVM_VERSION_MAJOR < 15
    if (options.LegacyPassManager)
        return false;
#endif
#if LLVM_VERSION_MAJOR < 18
    Dl_info self;
    if (!dladdr(reinterpret_cast<void *>(&add_pipeline_hook), &self))
        return false;
    pipeline_hook = std::move(hook);
    options.PassPlugins.emplace_back(self.dli_fname);
#else
    options.PassBuilderCallbacks.push_back(std::move(hook));
#endif
    return true;
}

// Widens what a function or a call is said to touch by the memory that the program cannot name.
inline llvm::AttributeList with_hidden_memory(llvm::LLVMContext &context, llvm::AttributeList list)
{
    using llvm::Attribute;
#if LLVM_VERSION_MAJOR < 16
    if (list.hasFnAttr(Attribute::ReadNone))
        list = list.addFnAttribute(context, Attribute::InaccessibleMemOnly);
    else if (list.hasFnAttr(Attribute::ArgMemOnly))
        list = list.addFnAttribute(context, Attribute::InaccessibleMemOrArgMemOnly);
    for (auto kind : {Attribute::ReadNone, Attribute::ReadOnly, Attribute::ArgMemOnly})
        list = list.removeFnAttribute(context, kind);
    return list;
#else
    if (!list.hasFnAttr(Attribute::Memory))
        return list;
    auto effects = list.getMemoryEffects() | llvm::MemoryEffects::inaccessibleMemOnly();
    return list.addFnAttribute(context, Attribute::getWithMemoryEffects(context, effects));
#endif
}

inline clang::Stmt *block_of(clang::ASTContext &context, clang::Stmt *only, clang::SourceRange at)
{
#if LLVM_VERSION_MAJOR < 15
    return clang::CompoundStmt::Create(context, only, at.getBegin(), at.getEnd());
#else
    return clang::CompoundStmt::Create(context, only, {}, at.getBegin(), at.getEnd());
#endif
}

inline llvm::Type *pointer_to(llvm::Type *type)
{
#if LLVM_VERSION_MAJOR < 17
    return llvm::PointerType::getUnqual(type);
#else
    return llvm::PointerType::getUnqual(type->getContext());
#endif
}

inline bool has_this_pointer(const clang::CXXMethodDecl &method)
{
#if LLVM_VERSION_MAJOR < 18
    return method.isInstance();
#else
    return method.isImplicitObjectMemberFunction();
#endif
}

// What `#pragma clang section text` left on a function.
#if LLVM_VERSION_MAJOR < 19
inline const char pragma_section_attribute[] = "implicit-section-name";

inline llvm::StringRef pragma_section(const llvm::Function &function)
{
    return function.getFnAttribute(pragma_section_attribute).getValueAsString();
}

inline void set_pragma_section(llvm::Function &function, llvm::StringRef section)
{
    function.removeFnAttr(pragma_section_attribute);
    if (!section.empty())
        function.addFnAttr(pragma_section_attribute, section);
}
#else
inline llvm::StringRef pragma_section(const llvm::Function &function)
{
    return function.getSection();
}

inline void set_pragma_section(llvm::Function &function, llvm::StringRef section)
{
    function.setSection(section);
}
#endif

#if LLVM_VERSION_MAJOR < 16
using LambdaNumber = llvm::Optional<unsigned>;
inline const LambdaNumber no_lambda_number;
#elif LLVM_VERSION_MAJOR < 21
using LambdaNumber = std::optional<unsigned>;
inline const LambdaNumber no_lambda_number;
#else
using LambdaNumber = clang::UnsignedOrNone;
inline const LambdaNumber no_lambda_number = std::nullopt;
#endif

} // namespace ftrace

#endif
