// A cleanup changes a program: its function gets an exception table and needs a personality
// routine, and asynchronous cancellation there ends in std::terminate. So the cleanups that
// instrument() adds last only until inlining is over. By then they have put the exits of inlined
// frames on the way to the program's own landing pads, and the rest go.
#ifndef FTRACE_CLANG_LANDINGS_H
#define FTRACE_CLANG_LANDINGS_H

#include "sites.h"

namespace ftrace
{

// Makes a plain call of each invoke whose exception would only pass sites on its way out.
void remove_cleanups(llvm::Function &function);

// Has each landing pad close the frames that the exception passed. Untraced functions need this
// too, since their destructors may be traced. Any function's `sites` will do.
void mark_unwinding(llvm::Function &function, const Sites &sites);

} // namespace ftrace

#endif
