// Leads from a function in the IR back to the source, which works without debug information.
//
// Clang shows a plugin the AST and the IR, and nothing that joins them. A symbol will not do: those
// of lambdas and local classes depend on the order in which the code generator met them. So each
// function is numbered in the AST, through the attribute behind `#pragma clang section`, and the
// number is taken off again in the IR. One that escapes, in a module file, only names a section.
#ifndef FTRACE_CLANG_ORIGINS_H
#define FTRACE_CLANG_ORIGINS_H

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Function.h>

#include "options.h"

namespace ftrace
{

class Origins
{
  public:
    Origins(clang::ASTContext &context, const ftrace_options &options);

    // Call with each top-level declaration, before the code generator sees it.
    void survey(clang::Decl &declaration);
    // Call at the end of the unit, for what is never announced and so is generated last.
    void survey_the_rest();

    // The function or block whose body, as written, `function` runs. Null for a declaration, for
    // code that the compiler made up, and for a variant that only calls another variant. Call it
    // once for every function in the module.
    const clang::Decl *take_body(llvm::Function &function);

    // Whether the program, and not a library, declared this function const or pure.
    bool is_declared_pure(llvm::StringRef symbol) const { return declared_pure.contains(symbol); }

  private:
    void note(clang::Decl &function);
    void note_blocks_in(clang::Stmt *statement);
    void index_symbols();
    std::string symbol_of(clang::GlobalDecl function);
    char variant_of(const clang::FunctionDecl &function, llvm::StringRef symbol);
    bool variant_has_body(const clang::Decl &declaration, llvm::StringRef symbol);

    clang::ASTContext &context;
    bool system_headers, marks_parameters;
    std::unique_ptr<clang::MangleContext> mangler;
    llvm::SetVector<clang::Decl *> numbered;
    llvm::SetVector<clang::Decl *> templates;
    // By symbol, those that no number reaches: in a section of the program's choice, or bodiless.
    llvm::StringMap<const clang::Decl *> placed;
    llvm::StringSet<> declared_pure;
};

// For a declaration that a macro made, it is the macro's use that counts.
bool in_system_header(const clang::Decl &declaration);

} // namespace ftrace

#endif
