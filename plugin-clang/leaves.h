// Halves the sites of the smallest functions.
#ifndef FTRACE_CLANG_LEAVES_H
#define FTRACE_CLANG_LEAVES_H

#include "sites.h"

namespace ftrace
{

// Makes one LEAF of each ENTER and EXIT that have next to nothing between them.
void fuse_leaves(const ftrace_target &target, llvm::Function &function);

} // namespace ftrace

#endif
