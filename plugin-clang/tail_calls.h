// Finds tail calls in unoptimised IR, for tail-calls=keep.
#ifndef FTRACE_CLANG_TAIL_CALLS_H
#define FTRACE_CLANG_TAIL_CALLS_H

#include <llvm/IR/InstrTypes.h>

namespace ftrace
{

// If the caller only returns what `call` gives, makes the call's block end in a return that no
// other path shares, and is true.
bool isolate_tail_call(llvm::CallBase &call);

} // namespace ftrace

#endif
