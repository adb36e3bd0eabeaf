#include "origins.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/MultiplexConsumer.h>

#include <typeinfo>

namespace ftrace
{

// Clang hands a plugin no way to its code generator. The list of consumers holds it, and an
// explicit instantiation may name that private member.
using Consumers = std::vector<std::unique_ptr<clang::ASTConsumer>>;
Consumers &consumers_in(clang::MultiplexConsumer &all);
template <Consumers clang::MultiplexConsumer::*member> struct ConsumerAccess {
    friend Consumers &consumers_in(clang::MultiplexConsumer &all) { return all.*member; }
};
template struct ConsumerAccess<&clang::MultiplexConsumer::Consumers>;

clang::CodeGenerator *find_generator(clang::ASTConsumer &consumer)
{
    if (auto *all = dynamic_cast<clang::MultiplexConsumer *>(&consumer))
        for (auto &each : consumers_in(*all))
            if (clang::CodeGenerator *generator = find_generator(*each))
                return generator;
    if (llvm::StringRef(typeid(consumer).name()) != "N5clang15BackendConsumerE")
        return nullptr;
    // That class has no installed header, but any action will read its generator.
    clang::EmitLLVMOnlyAction reader;
    reader.BEConsumer = reinterpret_cast<clang::BackendConsumer *>(&consumer);
    return reader.getCodeGenerator();
}

// The base variant always holds the body. The complete one calls it, except in these cases.
static bool variant_has_body(clang::CodeGenerator &generator, const clang::Decl &declaration,
                             llvm::StringRef symbol)
{
    auto is = [&](clang::GlobalDecl variant) {
        return generator.GetMangledName(variant) == symbol;
    };
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&declaration))
        return is({constructor, clang::Ctor_Base}) || constructor->getParent()->getNumVBases() ||
               constructor->isVariadic() || constructor->isDelegatingConstructor();
    if (const auto *destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&declaration))
        return is({destructor, clang::Dtor_Base}) ||
               (is({destructor, clang::Dtor_Complete}) &&
                llvm::isa_and_nonnull<clang::CXXTryStmt>(destructor->getBody()));
    return true;
}

const clang::Decl *body_run_by(clang::CodeGenerator &generator, const llvm::Function &function)
{
    if (function.isDeclaration())
        return nullptr;
    // The body of an inline definition that shadows a builtin gets this suffix.
    llvm::StringRef symbol = function.getName();
    symbol.consume_back(".inline");
    const clang::Decl *declaration = generator.GetDeclForMangledName(symbol);
    if (!declaration || !declaration->hasBody() ||
        !variant_has_body(generator, *declaration, symbol))
        return nullptr;
    return declaration;
}

bool in_system_header(const clang::Decl &declaration)
{
    const clang::SourceManager &sources = declaration.getASTContext().getSourceManager();
    return sources.isInSystemHeader(sources.getExpansionLoc(declaration.getLocation()));
}

} // namespace ftrace
