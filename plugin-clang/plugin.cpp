// What Clang sees of ftrace: an action that runs beside the main one. It reads the options, shows
// the unit each definition as it is parsed, and adds our passes to the optimiser's pipeline.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include "paths.h"
#include "pipeline.h"
#include "sites.h"
#include "unit.h"
#include "versions.h"

namespace ftrace
{
namespace
{

void refuse(const clang::CompilerInstance &compiler, const std::string &message)
{
    clang::DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "ftrace: %0"))
        << message;
}

class DefinitionWatcher : public clang::ASTConsumer
{
  public:
    DefinitionWatcher(std::shared_ptr<Unit> unit, std::shared_ptr<Origins> origins)
        : unit(std::move(unit)), origins(std::move(origins))
    {
    }

    bool HandleTopLevelDecl(clang::DeclGroupRef group) override
    {
        for (clang::Decl *declaration : group) {
            origins->survey(*declaration);
            visit(*declaration);
        }
        return true;
    }

    void HandleInlineFunctionDefinition(clang::FunctionDecl *function) override
    {
        origins->survey(*function);
        visit(*function);
    }

    // A precompiled header's inline functions are not announced, and are generated after this.
    void HandleTranslationUnit(clang::ASTContext &context) override
    {
        if (context.getExternalSource())
            visit_members(*context.getTranslationUnitDecl());
        if (!context.getDiagnostics().hasErrorOccurred())
            origins->survey_the_rest();
    }

  private:
    void visit(clang::Decl &declaration)
    {
        if (!unit->is_traceable(declaration))
            return;
        auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
        if (function && function->doesThisDeclarationHaveABody())
            unit->note_definition(*function);
        else if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::ExportDecl,
                           clang::CXXRecordDecl>(declaration))
            visit_members(llvm::cast<clang::DeclContext>(declaration));
    }

    void visit_members(clang::DeclContext &scope)
    {
        for (clang::Decl *member : scope.decls())
            visit(*member);
    }

    std::shared_ptr<Unit> unit;
    std::shared_ptr<Origins> origins;
};

bool emits_machine_code(const clang::CompilerInstance &compiler)
{
    auto action = compiler.getFrontendOpts().ProgramAction;
    return action == clang::frontend::EmitObj || action == clang::frontend::EmitAssembly;
}

// Not so for a precompiled header or module, which is instrumented where it is used.
bool runs_code_generator(const clang::CompilerInstance &compiler)
{
    using namespace clang::frontend;
    static const ActionKind others[] = {EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly};
    return emits_machine_code(compiler) ||
           llvm::is_contained(others, compiler.getFrontendOpts().ProgramAction);
}

Pipeline pipeline_for(clang::CompilerInstance &compiler)
{
    const clang::CodeGenOptions &code = compiler.getCodeGenOpts();
    Pipeline pipeline{};
    pipeline.passes_disabled = code.DisableLLVMPasses;
    pipeline.makes_code = !code.PrepareForLTO && emits_machine_code(compiler);
    pipeline.thin_lto = code.PrepareForThinLTO;
    // COFF bitcode hides that symbol from the linker, which would then call it undefined.
    pipeline.may_name_state =
        !code.PrepareForLTO || !compiler.getTarget().getTriple().isOSBinFormatCOFF();
    pipeline.function_sections = code.FunctionSections;
    return pipeline;
}

class Action : public clang::PluginASTAction
{
    ActionType getActionType() override { return AddBeforeMainAction; }

    bool ParseArgs(const clang::CompilerInstance &compiler,
                   const std::vector<std::string> &arguments) override
    {
        for (const std::string &argument : arguments) {
            size_t equals = argument.find('=');
            const char *value = equals == std::string::npos ? nullptr : &argument[equals + 1];
            if (char *error =
                    ftrace_options_apply(&options, argument.substr(0, equals).c_str(), value))
                refuse(compiler, owned(error));
        }
        return true;
    }

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                          llvm::StringRef) override
    {
        const std::string &triple = compiler.getTarget().getTriple().str();
        const ftrace_target *target = ftrace_target_for(triple.c_str());
        if (!target)
            refuse(compiler, "the target " + triple + " is not supported; drop -fplugin for it");
        else if (compiler.getTarget().getTypeWidth(compiler.getTarget().getIntPtrType()) != 64)
            refuse(compiler, FTRACE_UNFIT_ABI);
        else if (options.args.count && !target->values)
            refuse(compiler, FTRACE_NO_VALUES);
        else if (compiler.getLangOpts().ObjC)
            refuse(compiler, "Objective-C is not supported; drop -fplugin for this file");
        else if (compiler.getCodeGenOpts().DisableLLVMPasses && emits_machine_code(compiler))
            refuse(compiler, "no pass would run to place the sites; drop -disable-llvm-passes");
        else if (options.skip_inlined && compiler.getCodeGenOpts().DisableLLVMPasses)
            refuse(compiler, "inlined=skip cannot work with -save-temps or -fembed-bitcode, "
                             "which inline where no plugin runs; drop one of them");
        else if (runs_code_generator(compiler))
            return attach(compiler, *target);
        return std::make_unique<clang::ASTConsumer>();
    }

    std::unique_ptr<clang::ASTConsumer> attach(clang::CompilerInstance &compiler,
                                               const ftrace_target &target)
    {
        clang::CodeGenOptions &code = compiler.getCodeGenOpts();
        code.ClearASTBeforeBackend = false;
        for (const auto &[from, to] : code.DebugPrefixMap)
            ftrace_path_add_map(from.c_str(), to.c_str());

        auto unit = std::make_shared<Unit>(compiler, options, target);
        auto origins = std::make_shared<Origins>(compiler.getASTContext(), options);
        Pipeline pipeline = pipeline_for(compiler);
        pipeline.target = &target;
        pipeline.skip_inlined = options.skip_inlined;
        pipeline.finds_chains = options.tail_calls == FTRACE_TAIL_CALLS_AUTO;
        pipeline.instrument = [unit, origins, pipeline](llvm::Module &module) {
            unit->instrument(module, *origins, pipeline);
        };
        if (!add_pipeline_hook(code, [pipeline](auto &builder) { add_passes(builder, pipeline); }))
            refuse(compiler, "the legacy pass manager runs no plugin; drop -flegacy-pass-manager");
        return std::make_unique<DefinitionWatcher>(unit, origins);
    }

    ftrace_options options{};
};

const clang::FrontendPluginRegistry::Add<Action> registration("ftrace", "exact function tracing");

} // namespace
} // namespace ftrace
