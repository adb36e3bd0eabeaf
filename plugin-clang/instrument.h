// Places the sites of one function. This runs on the IR as the front end wrote it, where every
// source call is still a call, so nothing that the optimiser does later can change a count.
#ifndef FTRACE_CLANG_INSTRUMENT_H
#define FTRACE_CLANG_INSTRUMENT_H

#include "sites.h"

namespace ftrace
{

struct Placement {
    bool is_last_pass;            // of ours
    bool exits_before_tail_calls; // which keeps them where keep_chains() cannot
    // For a function with no personality routine of its own. Empty where exceptions are disabled.
    llvm::StringRef personality;
};

// Ask before it has sites.
bool calls_nothing(const llvm::Function &function);

void instrument(llvm::Function &function, const Sites &sites, const Placement &placement);

} // namespace ftrace

#endif
