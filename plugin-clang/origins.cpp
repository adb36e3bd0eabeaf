#include "origins.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

#include "arguments.h"
#include "names.h"
#include "versions.h"

namespace ftrace
{

// A numbered section is the function's own, or the usual one, then this and the number.
static const char number_infix[] = ".ftrace.";
static const char usual_section[] = ".text";
static const char base_variant = '2', complete_variant = '1';

Origins::Origins(clang::ASTContext &context, const ftrace_options &options)
    : context(context), system_headers(options.system_headers),
      marks_parameters(options.args.count != 0), mangler(context.createMangleContext())
{
}

void Origins::note(clang::Decl &function)
{
    using Section = clang::PragmaClangTextSectionAttr;
    if (marks_parameters && function.getAsFunction())
        mark_parameters(*function.getAsFunction());
    if (!numbered.insert(&function))
        return;
    const auto *chosen = function.getAttr<Section>(); // perhaps inherited, with another's number
    llvm::StringRef section = chosen ? chosen->getName().split(number_infix).first : usual_section;
    function.dropAttr<Section>();
    function.addAttr(Section::CreateImplicit(
        context, (section + number_infix + llvm::Twine(numbered.size() - 1)).str()));
}

void Origins::note_blocks_in(clang::Stmt *statement)
{
    if (auto *block = llvm::dyn_cast_or_null<clang::BlockExpr>(statement))
        survey(*block->getBlockDecl());
    else if (statement)
        for (clang::Stmt *child : statement->children())
            note_blocks_in(child);
}

void Origins::survey(clang::Decl &declaration)
{
    auto *scope = llvm::dyn_cast<clang::DeclContext>(&declaration);
    bool is_code = llvm::isa<clang::FunctionDecl, clang::BlockDecl>(declaration);
    // To look inside a precompiled library would load all of it.
    if (declaration.isInvalidDecl() || ((is_code || declaration.isFromASTFile()) &&
                                        !system_headers && in_system_header(declaration)))
        return;
    if (llvm::isa<clang::FunctionTemplateDecl, clang::ClassTemplateDecl>(declaration)) {
        templates.insert(declaration.getCanonicalDecl());
    } else if (auto *part =
                   llvm::dyn_cast<clang::ClassTemplatePartialSpecializationDecl>(&declaration)) {
        templates.insert(part->getSpecializedTemplate()->getCanonicalDecl());
    } else if (auto *friendship = llvm::dyn_cast<clang::FriendDecl>(&declaration)) {
        if (friendship->getFriendDecl())
            survey(*friendship->getFriendDecl());
    } else if (auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
        if (context.getLangOpts().Blocks)
            note_blocks_in(variable->getInit());
    } else if (scope && !scope->isDependentContext()) {
        if (is_code)
            note(declaration);
        for (clang::Decl *member : scope->decls())
            survey(*member);
    }
}

void Origins::survey_the_rest()
{
    if (context.getExternalSource())
        for (clang::Decl *declaration : context.getTranslationUnitDecl()->decls())
            survey(*declaration);
    // These lists grow as they are read. The types lead to the lambdas in default initialisers.
    for (size_t i = 0; i < context.getTypes().size(); i++)
        if (llvm::isa<clang::RecordType>(context.getTypes()[i]))
            survey(*context.getTypes()[i]->getAsRecordDecl());
    for (size_t i = 0; i < templates.size(); i++) {
        llvm::SmallVector<clang::Decl *> instances;
        if (auto *functions = llvm::dyn_cast<clang::FunctionTemplateDecl>(templates[i]))
            llvm::append_range(instances, functions->specializations());
        else
            llvm::append_range(
                instances, llvm::cast<clang::ClassTemplateDecl>(templates[i])->specializations());
        for (clang::Decl *instance : instances)
            for (clang::Decl *each : instance->redecls())
                survey(*each);
    }
    index_symbols();
}

std::string Origins::symbol_of(clang::GlobalDecl function)
{
    const auto *named = llvm::cast<clang::NamedDecl>(function.getDecl());
    if (!mangler->shouldMangleDeclName(named))
        return named->getNameAsString();
    std::string symbol;
    llvm::raw_string_ostream out(symbol);
    mangler->mangleName(function, out);
    return out.str();
}

void Origins::index_symbols()
{
    for (const clang::Decl *declaration : llvm::to_vector<0>(numbered)) {
        const clang::FunctionDecl *function = declaration->getAsFunction();
        if (!function)
            continue;
        bool is_placed =
            function->hasAttr<clang::SectionAttr>() || function->hasAttr<clang::CodeSegAttr>();
        bool is_pure =
            (function->hasAttr<clang::ConstAttr>() || function->hasAttr<clang::PureAttr>() ||
             function->hasAttr<clang::NoAliasAttr>()) &&
            !function->getBuiltinID() && !in_system_header(*function);
        if (!is_placed && !is_pure)
            continue;
        for (clang::GlobalDecl variant : variants_of(*function)) {
            if (is_placed && function->doesThisDeclarationHaveABody())
                placed[symbol_of(variant)] = function;
            if (is_pure && function->isReferenced())
                declared_pure.insert(symbol_of(variant));
        }
    }
}

// The digit after the C or D that names a constructor or destructor. Our symbols may number local
// types otherwise than the code generator's, but they have the same letters.
char Origins::variant_of(const clang::FunctionDecl &function, llvm::StringRef symbol)
{
    auto variants = variants_of(function);
    std::string base = symbol_of(variants[0]), complete = symbol_of(variants[1]);
    auto digit = std::mismatch(base.begin(), base.end(), complete.begin(), complete.end()).first;
    if (digit == base.end()) // an asm label names them all
        return base_variant;
    size_t after = 0;
    for (auto letters = std::count(base.begin(), digit, digit[-1]); letters; letters--)
        after = symbol.find(digit[-1], after) + 1;
    return after < symbol.size() ? symbol[after] : base_variant;
}

// The base variant always holds the body. The complete one calls it, except in these cases.
bool Origins::variant_has_body(const clang::Decl &declaration, llvm::StringRef symbol)
{
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&declaration))
        return variant_of(*constructor, symbol) == base_variant ||
               constructor->getParent()->getNumVBases() || constructor->isVariadic() ||
               constructor->isDelegatingConstructor();
    if (const auto *destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&declaration)) {
        char variant = variant_of(*destructor, symbol);
        return variant == base_variant ||
               (variant == complete_variant &&
                llvm::isa_and_nonnull<clang::CXXTryStmt>(destructor->getBody()));
    }
    return true;
}

const clang::Decl *Origins::take_body(llvm::Function &function)
{
    std::string section = pragma_section(function).str();
    auto [chosen, digits] = llvm::StringRef(section).split(number_infix);
    const clang::Decl *declaration = placed.lookup(function.getName().split('.').first);
    size_t number = 0;
    if (!digits.getAsInteger(10, number) && number < numbered.size()) {
        set_pragma_section(function, chosen == usual_section ? "" : chosen);
        declaration = numbered[number];
    }
    if (!declaration || function.isDeclaration() || !declaration->hasBody() ||
        !variant_has_body(*declaration, function.getName()))
        return nullptr;
    return declaration;
}

bool in_system_header(const clang::Decl &declaration)
{
    const clang::SourceManager &sources = declaration.getASTContext().getSourceManager();
    return sources.isInSystemHeader(sources.getExpansionLoc(declaration.getLocation()));
}

} // namespace ftrace
