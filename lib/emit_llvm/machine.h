#pragma once

#include <memory>

#include "scalyc/emit_llvm/target.h"
#include "scalyc/passes/options.h"

namespace llvm {
class TargetMachine;
}

namespace scalyc::emit_llvm {

std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target, passes::Effort effort);

}  // namespace scalyc::emit_llvm
