#pragma once

#include "scalyc/emit_llvm/target.h"

namespace llvm {
class AAResults;
class Function;
}  // namespace llvm

namespace scalyc::emit_llvm {

// Orders each long block so that it spills little, and keeps LLVM to that order.
void fit_registers(llvm::Function& function, llvm::AAResults& aliases, const Target& target);

}  // namespace scalyc::emit_llvm
