// Leads from a function in the IR back to the source, which works without debug information.
#ifndef FTRACE_CLANG_ORIGINS_H
#define FTRACE_CLANG_ORIGINS_H

#include <clang/AST/Decl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Function.h>

namespace ftrace
{

// The code generator among the compiler's consumers; null if it generates no code.
clang::CodeGenerator *find_generator(clang::ASTConsumer &consumer);

// The function or block whose body, as written, `function` runs. Null for a declaration, for code
// that the compiler made up, and for a variant that only calls another variant.
const clang::Decl *body_run_by(clang::CodeGenerator &generator, const llvm::Function &function);

// For a declaration that a macro made, it is the macro's use that counts.
bool in_system_header(const clang::Decl &declaration);

} // namespace ftrace

#endif
