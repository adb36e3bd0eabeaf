#include "ir_input.h"

#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/StringSaver.h>

using namespace llvm;

namespace ftrace
{

static const char instrumented_mark[] = "ftrace.instrumented";

void mark_as_instrumented(Module &module)
{
    NamedMDNode *mark = module.getOrInsertNamedMetadata(instrumented_mark);
    if (!mark->getNumOperands())
        mark->addOperand(MDNode::get(module.getContext(), {}));
}

static bool may_lack_sites(StringRef path)
{
    if (!sys::fs::is_regular_file(path)) // a pipe can be read only once
        return path == "-" || sys::fs::exists(path);
    LLVMContext context;
    SMDiagnostic problem; // for Clang to report
    std::unique_ptr<Module> module = getLazyIRFileModule(path, problem, context);
    return module && !module->getNamedMetadata(instrumented_mark);
}

// For IR, Clang loads this library and tells it nothing. So the input is sought on the command
// line, which the C library hands to constructors: the driver's, or that of `clang -cc1`.
[[gnu::constructor]] static void warn_of_ir_input(int count, const char **words)
{
    BumpPtrAllocator memory;
    StringSaver saver(memory);
    SmallVector<const char *> arguments(words + 1, words + count);
    cl::ExpandResponseFiles(saver, cl::TokenizeGNUCommandLine, arguments);
    StringRef language = "none";
    for (size_t i = 0; i < arguments.size(); i++) {
        StringRef word = arguments[i], before = i ? arguments[i - 1] : "";
        bool is_operand = (word == "-" || word.take_front() != "-") &&
                          !is_contained<ArrayRef<StringRef>>(
                              {"-o", "-x", "-MF", "-MT", "-MQ", "-I", "-main-file-name",
                               "-mlink-bitcode-file", "-mlink-builtin-bitcode"},
                              before);
        if (before == "-x" || (word.consume_front("-x") && !word.empty()))
            language = word;
        bool is_ir =
            language == "ir" ||
            (language == "none" && (word.take_back(3) == ".ll" || word.take_back(3) == ".bc"));
        if (is_operand && is_ir && may_lack_sites(word))
            errs()
                << "ftrace: warning: " << word
                << " is LLVM IR, where the plugin cannot add sites: its calls will not be seen.\n"
                   "        Pass -fplugin to the compile that makes the IR.\n";
    }
}

} // namespace ftrace
