#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace scalyc::emit_llvm {

using SteadyLoads = llvm::DenseSet<const llvm::Instruction*>;

// Spills the floats of a block by Belady's rule, so that they need at most `registers`. A steady load, which gives the
// same value anywhere in the block, is made again and needs no slot.
void spill_floats(llvm::BasicBlock& block, unsigned registers, const SteadyLoads& steady = {});

}  // namespace scalyc::emit_llvm
