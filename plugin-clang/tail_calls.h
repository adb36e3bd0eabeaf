// Finds tail calls, in IR as the front end wrote it or after optimisation.
#ifndef FTRACE_CLANG_TAIL_CALLS_H
#define FTRACE_CLANG_TAIL_CALLS_H

#include <llvm/IR/InstrTypes.h>

namespace ftrace
{

// Whether only an exit site, or several, keeps `call` from being a tail call.
bool precedes_exit(llvm::CallBase &call);

// If the caller only returns what `call` gives, makes the call's block end in a return that no
// other path shares, and is true.
bool isolate_tail_call(llvm::CallBase &call);

} // namespace ftrace

#endif
