#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class AAResults;
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace scalyc::emit_llvm {

// For each instruction of a block that touches memory, the earlier ones that must stay before it.
using MemoryOrder = llvm::DenseMap<const llvm::Instruction*, llvm::SmallVector<const llvm::Instruction*, 2>>;

MemoryOrder memory_order(const llvm::BasicBlock& block, llvm::AAResults& aliases);

}  // namespace scalyc::emit_llvm
