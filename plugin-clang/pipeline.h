// Where each of our passes runs. Only the first is needed for exact counts: the others bring the
// code closer to the plain build's, so IR that is optimised where this plugin is not loaded stays
// correct.
#ifndef FTRACE_CLANG_PIPELINE_H
#define FTRACE_CLANG_PIPELINE_H

#include <llvm/Passes/PassBuilder.h>

#include "assembly.h"

namespace ftrace
{

struct Pipeline {
    const ftrace_target *target;
    std::function<void(llvm::Module &)> instrument; // places every site in the module
    bool skip_inlined;
    bool finds_chains;      // tail-calls=auto
    bool passes_disabled;   // as in the step of -save-temps that makes the IR
    bool makes_code;        // machine code comes next, with no further inlining
    bool thin_lto;          // vectorising waits for the link
    bool may_name_state;    // the code may read the module's state
    bool function_sections; // -ffunction-sections
};

void add_passes(llvm::PassBuilder &builder, const Pipeline &pipeline);

} // namespace ftrace

#endif
