#include "pipeline.h"

#include <llvm/IR/InstIterator.h>

#include "landings.h"
#include "leaves.h"
#include "loops.h"
#include "sites.h"
#include "tail_chains.h"

using namespace llvm;

namespace ftrace
{
namespace
{

// A pass made of a function that says whether it changed anything. It also runs at -O0.
template <class Unit> struct Step : PassInfoMixin<Step<Unit>> {
    std::function<bool(Unit &, AnalysisManager<Unit> &)> body;

    explicit Step(decltype(body) body) : body(std::move(body)) {}
    static bool isRequired() { return true; }
    PreservedAnalyses run(Unit &unit, AnalysisManager<Unit> &analyses)
    {
        return body(unit, analyses) ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }
};

std::optional<ftrace_site> any_site_in(Module &module)
{
    for (Function &function : module)
        for (Instruction &instruction : instructions(function))
            if (auto site = as_site(instruction))
                return site;
    return std::nullopt;
}

bool finish_sites(Module &module, ModuleAnalysisManager &analyses, const Pipeline &pipeline)
{
    std::optional<ftrace_site> any_site = any_site_in(module);
    if (!any_site)
        return false;
    for (Function &function : module) {
        if (pipeline.skip_inlined)
            drop_inlined_sites(function);
        remove_cleanups(function);
    }
    if (pipeline.finds_chains)
        find_chains(module);
    unsigned tables = 0;
    for (Function &function : module) {
        if (pipeline.may_name_state)
            keep_chains(
                *pipeline.target, function,
                analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
        mark_unwinding(function, Sites(*pipeline.target, *any_site));
        fuse_leaves(*pipeline.target, function);
        // A COMDAT group has a table of its own as it is.
        bool apart = pipeline.function_sections && !function.hasComdat();
        if (pipeline.makes_code)
            settle_sites(*pipeline.target, function, apart ? ++tables : 0);
    }
    return true;
}

// No extension point is reached, but it takes a pass to write the IR out.
void instrument_before_first_pass(PassBuilder &builder, const Pipeline &pipeline)
{
    builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
        [pipeline, done = false](StringRef, const Any &unit) mutable {
            if (!std::exchange(done, true))
                pipeline.instrument(*const_cast<Module *>(any_cast<const Module *>(unit)));
        });
}

} // namespace

void add_passes(PassBuilder &builder, const Pipeline &pipeline)
{
    if (pipeline.passes_disabled) {
        instrument_before_first_pass(builder, pipeline);
        return;
    }
    builder.registerPipelineStartEPCallback([pipeline](ModulePassManager &passes, auto...) {
        passes.addPass(Step<Module>([pipeline](Module &module, auto &) {
            pipeline.instrument(module);
            return true;
        }));
    });
    // Straight after each round of inlining, so that the caller is optimised without them.
    if (pipeline.skip_inlined)
        builder.registerPeepholeEPCallback([](FunctionPassManager &passes, auto...) {
            passes.addPass(Step<Function>(
                [](Function &function, auto &) { return drop_inlined_sites(function); }));
        });
    builder.registerVectorizerStartEPCallback(
        [pipeline](FunctionPassManager &passes, OptimizationLevel level) {
            if (pipeline.may_name_state && level.getSpeedupLevel() > 1)
                passes.addPass(Step<Function>(copy_loops_without_sites));
        });
    builder.registerOptimizerLastEPCallback(
        [pipeline](ModulePassManager &passes, OptimizationLevel level, auto...) {
            if (pipeline.may_name_state && pipeline.thin_lto && level.getSpeedupLevel() > 1)
                passes.addPass(
                    createModuleToFunctionPassAdaptor(Step<Function>(copy_loops_without_sites)));
            passes.addPass(Step<Module>([pipeline](Module &module, auto &analyses) {
                return finish_sites(module, analyses, pipeline);
            }));
        });
}

} // namespace ftrace
