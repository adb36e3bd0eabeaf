// Sites as IR: calls of inline assembly that write only memory which the program cannot name. So
// they are never dropped, and keep their order among themselves and with real calls, while loads
// and stores move freely past them.
#ifndef FTRACE_CLANG_SITES_H
#define FTRACE_CLANG_SITES_H

#include <llvm/IR/IRBuilder.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "assembly.h"
#include "values.h"

namespace ftrace
{

// Takes over a string that plugin-common allocated.
inline std::string owned(char *text)
{
    std::string copy = text;
    std::free(text);
    return copy;
}

// Writes the sites of one source function.
class Sites
{
  public:
    Sites(const ftrace_target &target, const ftrace_site &model) : target(target), model(model) {}

    void insert(ftrace_site_kind kind, llvm::Instruction *before) const;

    // Each word is an integer, a float or a pointer, of 8 to 64 bits.
    void insert_value(const ftrace_source_value &value, llvm::ArrayRef<llvm::Value *> words,
                      llvm::Instruction *before) const;

    // On the way from `from` to its successor `to`, and on no other.
    void insert_on_edge(ftrace_site_kind kind, llvm::BasicBlock *from, llvm::BasicBlock *to) const;

    // Notes that `function`, and any clone made of it, is this source function's own code.
    void claim(llvm::Function &function) const;

    const char *descriptor() const { return model.descriptor; }

  private:
    const ftrace_target &target;
    ftrace_site model;
};

std::optional<ftrace_site> as_site(const llvm::Instruction &instruction);

// Whether it is a value site, or only computes a word for some.
bool serves_values(const llvm::Instruction &instruction);

// Makes the site `call` into `site`.
void rewrite_site(const ftrace_target &target, llvm::Instruction &call, const ftrace_site &site);

// Reads the module's state.
llvm::Value *is_recording(llvm::IRBuilder<> &builder);

// Removes the sites that inlining brought into `function`. True if there were any.
bool drop_inlined_sites(llvm::Function &function);

// For a function that will be inlined no further: lists its sites in `table`, and spares it the
// aligned stack that they ask for.
void settle_sites(const ftrace_target &target, llvm::Function &function, unsigned table);

} // namespace ftrace

#endif
