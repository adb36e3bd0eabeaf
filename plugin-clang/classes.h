// What the plugin asks of C++ classes. plugin-gcc/classes.h gives the same answers.
#ifndef FTRACE_CLANG_CLASSES_H
#define FTRACE_CLANG_CLASSES_H

#include <clang/AST/Decl.h>

#include <string>
#include <vector>

namespace ftrace
{

// A copy or move constructor that is declared "= default" and is not trivial.
bool is_counted_default(const clang::FunctionDecl &function);

// The inline copy and move constructors of the unit's classes. Those that are defaulted, or a
// template's, have no body unless they are used, and need a count of 0.
std::vector<const clang::FunctionDecl *> inline_copiers(const clang::ASTContext &context);

// For a lambda's operator(): the first variable beside it that has its type, or the std::function
// that it initialises. Else empty.
std::string variable_holding(const clang::Decl &function);

} // namespace ftrace

#endif
