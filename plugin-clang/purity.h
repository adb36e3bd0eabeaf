// Keeps the optimiser from dropping, merging or hoisting calls that are counted.
#ifndef FTRACE_CLANG_PURITY_H
#define FTRACE_CLANG_PURITY_H

#include "origins.h"

namespace ftrace
{

// Undoes const and pure attributes throughout the module, wherever the callee may hold sites.
void keep_pure_calls(llvm::Module &module, const Origins &origins);

// For a program's own malloc, operator new and the like, which would be taken for the library's.
void keep_library_calls(llvm::Function &function, const clang::Decl &body);

} // namespace ftrace

#endif
