// Clang runs no plugin on LLVM IR, so IR that was made without the flag gets no sites.
#ifndef FTRACE_CLANG_IR_INPUT_H
#define FTRACE_CLANG_IR_INPUT_H

#include <llvm/IR/Module.h>

namespace ftrace
{

// Spares the module a warning, should it be written out and compiled later.
void mark_as_instrumented(llvm::Module &module);

} // namespace ftrace

#endif
