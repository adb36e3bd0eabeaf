// A site stops a loop from being vectorised even while it is off. So a loop whose calls have all
// been inlined gets a copy without sites, and one test before the loop picks between the two.
#ifndef FTRACE_CLANG_LOOPS_H
#define FTRACE_CLANG_LOOPS_H

#include <llvm/IR/PassManager.h>

namespace ftrace
{

// True if it changed `function`. A loop is copied once, however often this runs.
bool copy_loops_without_sites(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace ftrace

#endif
