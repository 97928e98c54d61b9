#include "standalone_runtime.h"

asm(".pushsection .rodata\n"
    "scalyc_standalone_begin: .incbin \"" STANDALONE_ARCHIVE
    "\"\n"
    "scalyc_standalone_end:\n"
    ".popsection");

// NOLINTNEXTLINE(modernize-avoid-c-arrays): labels in assembly
extern "C" const char scalyc_standalone_begin[], scalyc_standalone_end[];

namespace scalyc::emit_llvm {

std::string_view standalone_runtime() { return {scalyc_standalone_begin, scalyc_standalone_end}; }

}  // namespace scalyc::emit_llvm
