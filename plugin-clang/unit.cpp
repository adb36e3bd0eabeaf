#include "unit.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/StringExtras.h>

#include "arguments.h"
#include "classes.h"
#include "coroutines.h"
#include "instrument.h"
#include "ir_input.h"
#include "names.h"
#include "purity.h"
#include "tail_chains.h"
#include "versions.h"

namespace ftrace
{

bool Unit::is_traceable(const clang::Decl &declaration) const
{
    const clang::FunctionDecl *function = declaration.getAsFunction();
    if (function &&
        (function->isImplicit() || (function->isDefaulted() && !is_counted_default(*function)) ||
         function->isDeleted() || function->isConsteval()))
        return false;
    return !declaration.hasAttr<clang::NakedAttr>() &&
           !declaration.hasAttr<clang::NoInstrumentFunctionAttr>() &&
           !declaration.hasAttr<clang::CPUDispatchAttr>() &&
           (options.system_headers || !in_system_header(declaration));
}

void Unit::note_definition(clang::FunctionDecl &function)
{
    if (function.isDependentContext() || function.isInvalidDecl())
        return;
    // When optimising, Clang puts the base class's destructor in the place of an empty one.
    if (llvm::isa<clang::CXXDestructorDecl>(function) && function.hasTrivialBody()) {
        clang::ASTContext &context = function.getASTContext();
        clang::SourceRange braces = function.getBody()->getSourceRange();
        function.setBody(block_of(context, new (context) clang::NullStmt(braces.getEnd()), braces));
    }
    definitions.push_back(&function);
}

// Adds the function's descriptor and names it in `site`, unless the filter leaves it out.
bool Unit::describe(const clang::Decl &declaration, const std::string &name, ftrace_site &site)
{
    const clang::SourceManager &sources = compiler.getSourceManager();
    clang::PresumedLoc place = sources.getPresumedLoc(declaration.getLocation());
    ftrace_source_function function;
    ftrace_function_init(&function, name.c_str(), place.isValid() ? place.getFilename() : "",
                         place.isValid() ? place.getLine() : 0);
    ftrace_function_hold(&function, variable_holding(declaration).c_str());
    bool selected = ftrace_filter_selects(&options.filter, &function);
    if (selected && described.insert(function.symbol).second) {
        bool shared = !sources.isInMainFile(declaration.getLocation());
        descriptors += owned(ftrace_descriptor_text(&target, &function, shared));
    }
    if (ftrace_options_keep_tail_calls(&options, &function))
        kept_by_option.insert(function.symbol);
    if (ftrace_options_want_values(&options, &function))
        with_values.insert(function.symbol);
    llvm::copy(function.symbol, site.descriptor);
    ftrace_function_free(&function);
    return selected;
}

// Functions with different routines cannot be inlined into each other, so the module's own comes
// first. Otherwise C's will do, and needs no C++ library that the program may not link.
llvm::StringRef Unit::personality(const llvm::Module &module) const
{
    const clang::LangOptions &language = compiler.getLangOpts();
    if (!language.Exceptions)
        return {};
    for (const llvm::Function &function : module)
        if (function.hasPersonalityFn())
            return function.getPersonalityFn()->stripPointerCasts()->getName();
    return compiler.getTarget().getTriple().isOSWindows() ? "__gcc_personality_seh0"
                                                          : "__gcc_personality_v0";
}

// Before LTO a linker sees the weak symbols in this text but not their groups. Having chosen one of
// those symbols, it would then discard it with its group if an ordinary object had one of that
// name. And full LTO tells the assembler to skip the symbols not chosen, which our guards must see.
static std::string for_link_time(llvm::StringRef text)
{
    llvm::SmallVector<llvm::StringRef> pieces;
    text.split(pieces, ",comdat\n");
    return ".lto_discard\n" + llvm::join(pieces, ".lto,comdat\n");
}

// The linker would take the symbols of two units' bitcode for duplicates, since it cannot see their
// sections yet. So the text waits for a symbol that only the code generator defines.
static std::string for_coff_link_time(const std::string &text)
{
    return ".ifdef \"@feat.00\"\n" + text + ".endif\n";
}

void Unit::instrument(llvm::Module &module, Origins &origins, const Pipeline &pipeline)
{
    mark_as_instrumented(module);
    keep_pure_calls(module, origins);

    Names names(compiler.getASTContext());
    Placement placement{pipeline.passes_disabled, false, personality(module)};
    ftrace_site site{};
    site.branch = options.branch_sites;
    llvm::SmallPtrSet<const clang::Decl *, 32> emitted;
    for (llvm::Function &function : module) {
        const clang::Decl *body = origins.take_body(function);
        if (!body || !is_traceable(*body))
            continue;
        emitted.insert(body);
        keep_library_calls(function, *body);
        const clang::FunctionDecl *source = body->getAsFunction();
        if (!describe(*body, source ? names.of(*source) : function.getName().str(), site))
            continue;
        site.calls_nothing = calls_nothing(function);
        bool is_kept = kept_by_option.contains(site.descriptor);
        if (is_kept)
            note_tail_calls_are_kept(function);
        placement.exits_before_tail_calls =
            is_kept && (pipeline.passes_disabled || !pipeline.may_name_state);
        ftrace::instrument(function, Sites(target, site), placement);
        if (source && with_values.contains(site.descriptor))
            descriptors += place_values(function, *source, Sites(target, site));
        if (target.values)
            descriptors += place_coroutine_values(function, Sites(target, site));
    }
    if (options.args.count)
        remove_parameter_marks(module);
    for (const clang::FunctionDecl *constructor : inline_copiers(compiler.getASTContext()))
        if (is_traceable(*constructor))
            definitions.push_back(constructor);
    for (const clang::FunctionDecl *function : definitions)
        if (emitted.insert(function).second)
            describe(*function, names.of(*function), site);

    if (descriptors.empty())
        return;
    std::string text = owned(ftrace_module_text(&target)) + descriptors;
    const clang::CodeGenOptions &code = compiler.getCodeGenOpts();
    if (code.PrepareForLTO)
        text = compiler.getTarget().getTriple().isOSBinFormatCOFF() ? for_coff_link_time(text)
                                                                    : for_link_time(text);
    module.appendModuleInlineAsm(text);
}

} // namespace ftrace
