#include "classes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>

namespace ftrace
{

static bool copies_or_moves(const clang::FunctionDecl &function)
{
    const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function);
    return constructor && constructor->isCopyOrMoveConstructor() && !constructor->isImplicit();
}

bool is_counted_default(const clang::FunctionDecl &function)
{
    return copies_or_moves(function) && !function.isTrivial();
}

// One with a requires clause may not be the class's at all.
std::vector<const clang::FunctionDecl *> inline_copiers(const clang::ASTContext &context)
{
    std::vector<const clang::FunctionDecl *> copiers;
    // A precompiled header's types join this list as it is read.
    for (size_t i = 0; i < context.getTypes().size(); i++) {
        const clang::Type *type = context.getTypes()[i];
        const auto *record =
            llvm::isa<clang::RecordType>(type) ? type->getAsCXXRecordDecl() : nullptr;
        if (!record || !record->isCompleteDefinition() || record->isDependentContext())
            continue;
        for (const clang::CXXConstructorDecl *constructor : record->ctors())
            if (copies_or_moves(*constructor) && constructor->isInlined() &&
                !constructor->getTrailingRequiresClause())
                copiers.push_back(constructor);
    }
    return copiers;
}

static bool holds(const clang::VarDecl &variable, const clang::CXXRecordDecl &closure)
{
    const clang::CXXRecordDecl *type = variable.getType()->getAsCXXRecordDecl();
    if (!type || !type->getIdentifier() || type->getName() != "function" || !variable.getInit())
        return type == &closure;
    const clang::Expr *value = variable.getInit()->IgnoreUnlessSpelledInSource();
    const auto *call = llvm::dyn_cast<clang::CXXConstructExpr>(value);
    if (call && call->getNumArgs() == 1)
        value = call->getArg(0)->IgnoreUnlessSpelledInSource();
    return value->getType()->getAsCXXRecordDecl() == &closure;
}

std::string variable_holding(const clang::Decl &function)
{
    const auto *closure = llvm::dyn_cast<clang::CXXRecordDecl>(function.getDeclContext());
    if (!closure || !closure->isLambda())
        return "";
    for (const clang::Decl *sibling : closure->getDeclContext()->decls()) {
        const auto *variable = llvm::dyn_cast<clang::VarDecl>(sibling);
        if (variable && !variable->isImplicit() && holds(*variable, *closure))
            return variable->getNameAsString();
    }
    return "";
}

} // namespace ftrace
