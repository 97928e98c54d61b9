#pragma once

#include "scalyc/emit_llvm/target.h"
#include "scalyc/ir/module.h"
#include "scalyc/passes/options.h"

namespace llvm {
class Module;
}

namespace scalyc::emit_llvm {

// Adds the reachable functions to `output`, which has its data layout already, and verifies it.
// With sources, it adds line tables.
void translate(const ir::Module& module, const Target& target, passes::Effort effort, const Sources* sources,
               llvm::Module& output);

}  // namespace scalyc::emit_llvm
