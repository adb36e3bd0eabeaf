// Value sites for a function's parameters and its result.
//
// The IR has the calling convention's arguments, and not the source's. So each parameter is
// annotated in the AST, and the code generator then tells where it has put that parameter.
#ifndef FTRACE_CLANG_ARGUMENTS_H
#define FTRACE_CLANG_ARGUMENTS_H

#include <clang/AST/Decl.h>

#include "sites.h"

namespace ftrace
{

// Before code is generated for the function. Harmless when repeated.
void mark_parameters(clang::FunctionDecl &function);

// Once `function` has its entry and its exits. Returns top-level asm that the module must have.
std::string place_values(llvm::Function &function, const clang::FunctionDecl &source,
                         const Sites &sites);

// Before any optimisation, which they would hinder.
void remove_parameter_marks(llvm::Module &module);

} // namespace ftrace

#endif
