#pragma once

#include "scalyc/passes/options.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace scalyc::emit_llvm {

// Runs the few of LLVM's passes that still pay on code which we have inlined, unrolled and widened.
void optimise(llvm::Module& module, llvm::TargetMachine& machine, passes::Effort effort);

}  // namespace scalyc::emit_llvm
