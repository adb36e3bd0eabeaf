#include "pipeline.h"

#include "leaves.h"
#include "loops.h"
#include "sites.h"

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

bool finish_sites(Module &module, const Pipeline &pipeline)
{
    unsigned tables = 0;
    for (Function &function : module) {
        if (pipeline.skip_inlined)
            drop_inlined_sites(function);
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
            if (pipeline.copies_loops && level.getSpeedupLevel() > 1)
                passes.addPass(Step<Function>(copy_loops_without_sites));
        });
    builder.registerOptimizerLastEPCallback(
        [pipeline](ModulePassManager &passes, OptimizationLevel level, auto...) {
            if (pipeline.copies_loops && pipeline.thin_lto && level.getSpeedupLevel() > 1)
                passes.addPass(
                    createModuleToFunctionPassAdaptor(Step<Function>(copy_loops_without_sites)));
            passes.addPass(Step<Module>(
                [pipeline](Module &module, auto &) { return finish_sites(module, pipeline); }));
        });
}

} // namespace ftrace
