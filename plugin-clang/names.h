// A function's name, spelled as GCC spells it.
#ifndef FTRACE_CLANG_NAMES_H
#define FTRACE_CLANG_NAMES_H

#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>

namespace ftrace
{

// The base and the complete variant of a constructor or destructor; or else the function alone.
llvm::SmallVector<clang::GlobalDecl, 2> variants_of(const clang::FunctionDecl &function);

class Names
{
  public:
    explicit Names(clang::ASTContext &context);

    // The mangled name, or the plain one where the language has no overloading. Unlike the
    // function's symbol, it is the same for all versions and constructor variants.
    std::string of(const clang::FunctionDecl &function);

  private:
    std::unique_ptr<clang::ItaniumMangleContext> mangler;
};

} // namespace ftrace

#endif
