// One translation unit: which of its functions are traced, and their descriptors.
#ifndef FTRACE_CLANG_UNIT_H
#define FTRACE_CLANG_UNIT_H

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringSet.h>

#include "assembly.h"
#include "options.h"
#include "origins.h"
#include "pipeline.h"

namespace ftrace
{

class Unit
{
  public:
    Unit(clang::CompilerInstance &compiler, const ftrace_options &options,
         const ftrace_target &target)
        : compiler(compiler), options(options), target(target)
    {
    }

    // Whether it, or anything in it, could have sites, whatever the filter says.
    bool is_traceable(const clang::Decl &declaration) const;

    // Call with each traceable definition before code is generated for it. It gets a descriptor
    // even if no code ever is, so that its count is known to be zero.
    void note_definition(clang::FunctionDecl &function);

    // Places all sites and descriptors in the module as the front end wrote it.
    void instrument(llvm::Module &module, Origins &origins, const Pipeline &pipeline);

  private:
    bool describe(const clang::Decl &declaration, const std::string &name, ftrace_site &site);
    llvm::StringRef personality(const llvm::Module &module) const;

    clang::CompilerInstance &compiler;
    ftrace_options options;
    const ftrace_target &target;
    std::vector<const clang::FunctionDecl *> definitions;
    llvm::StringSet<> described, kept_by_option, with_values; // descriptors
    std::string descriptors;
};

} // namespace ftrace

#endif
