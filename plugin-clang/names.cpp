#include "names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>

#include "versions.h"

namespace ftrace
{

// GCC 12 numbers a function's lambdas in source order. Left to itself Clang numbers them by
// signature, and calls most of them "$_0" and so on.
static LambdaNumber lambda_number(clang::ASTContext &, const clang::NamedDecl *declaration)
{
    auto is_lambda = [](const clang::Decl *each) {
        const auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(each);
        return record && record->isLambda();
    };
    if (!is_lambda(declaration))
        return no_lambda_number;
    const auto *closure = llvm::cast<clang::CXXRecordDecl>(declaration);
    if (!closure->getDeclContext()->isFunctionOrMethod())
        return std::max(closure->getLambdaManglingNumber(), 1U);
    unsigned number = 1;
    for (const clang::Decl *sibling : closure->getDeclContext()->decls()) {
        if (sibling == closure)
            break;
        number += is_lambda(sibling);
    }
    return number;
}

Names::Names(clang::ASTContext &context)
    : mangler(clang::ItaniumMangleContext::create(context, context.getDiagnostics(), lambda_number))
{
}

llvm::SmallVector<clang::GlobalDecl, 2> variants_of(const clang::FunctionDecl &function)
{
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function))
        return {{constructor, clang::Ctor_Base}, {constructor, clang::Ctor_Complete}};
    if (const auto *destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&function))
        return {{destructor, clang::Dtor_Base}, {destructor, clang::Dtor_Complete}};
    return {&function};
}

std::string Names::of(const clang::FunctionDecl &function)
{
    // GCC has no mangled name for a static function in an extern "C" block, or under an asm label.
    bool in_c_block = function.getFirstDecl()->isInExternCContext() && function.getIdentifier() &&
                      !llvm::isa<clang::CXXMethodDecl>(function);
    if (in_c_block || function.hasAttr<clang::AsmLabelAttr>() ||
        !mangler->shouldMangleCXXName(&function))
        return function.getNameAsString();
    std::string name;
    llvm::raw_string_ostream out(name);
    mangler->mangleCXXName(variants_of(function).front(), out);
    return out.str();
}

} // namespace ftrace
