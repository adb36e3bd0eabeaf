// A coroutine's frame is open only while it runs. Sites go in before LLVM splits it into a ramp,
// which keeps the one ENTER, and the functions that resume and destroy it.
#ifndef FTRACE_CLANG_COROUTINES_H
#define FTRACE_CLANG_COROUTINES_H

#include <llvm/ADT/SmallPtrSet.h>

#include "sites.h"

namespace ftrace
{

using BlockSet = llvm::SmallPtrSet<llvm::BasicBlock *, 8>;

// Closes the frame as `function` suspends or ends, and reopens it as it resumes. Returns the blocks
// that run with the frame closed: none, unless this is a coroutine.
BlockSet mark_suspensions(llvm::Function &function, const Sites &sites);

// Then gives each slice the address of the coroutine's frame. Returns top-level asm that the module
// must have.
std::string place_coroutine_values(llvm::Function &function, const Sites &sites);

} // namespace ftrace

#endif
