// The frames and calls of finished machine code.
#pragma once

#include "scalyc/emit_llvm/compile.h"

namespace llvm {
class MachineFunction;
}

namespace scalyc::emit_llvm {

using MachineFunctions = std::map<std::string, MachineFunction>;

MachineFunction describe(const llvm::MachineFunction& function);

// For each function that is visible outside, the deepest path through the call graph.
std::map<std::string, interface::Frame> worst_cases(const MachineFunctions& functions);

}  // namespace scalyc::emit_llvm
