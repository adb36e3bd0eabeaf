// Keeps tail calls in constant stack. plugin-common/chains.h says how.
#ifndef FTRACE_CLANG_TAIL_CHAINS_H
#define FTRACE_CLANG_TAIL_CHAINS_H

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

#include "assembly.h"

namespace ftrace
{

// Marks a function, and any clone made of it, for keep_chains().
void note_tail_calls_are_kept(llvm::Function &function);

// Marks each function that is on a cycle of tail calls.
void find_chains(llvm::Module &module);

// For a function that has been optimised, and has lost its cleanups. It cannot be inlined after
// this.
void keep_chains(const ftrace_target &target, llvm::Function &function,
                 llvm::FunctionAnalysisManager &analyses);

} // namespace ftrace

#endif
