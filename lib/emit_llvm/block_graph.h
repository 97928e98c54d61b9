// A basic block as the steps that it takes, and what each must wait for.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace llvm {
class AAResults;
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace scalyc::emit_llvm {

// About one machine instruction. Steps are numbered as they stand in the block.
struct Step {
  llvm::SmallVector<llvm::Instruction*, 2> instructions;  // with the address or the product that only it uses
  llvm::SmallVector<uint32_t, 3> inputs;                  // the steps whose floats it reads, each once
  llvm::SmallVector<uint32_t, 3> readers;
  llvm::SmallVector<uint32_t, 3> sources;  // all that it waits for, each once
  llvm::SmallVector<uint32_t, 3> followers;
  bool is_reloadable = false;  // a load that could be anywhere in the block
};

using BlockGraph = std::vector<Step>;
using StepOrder = std::vector<uint32_t>;

// The operand that becomes part of the same machine instruction, if there is one.
llvm::Instruction* fused_operand(const llvm::Instruction& user);

// It leaves out the block's phis, allocations and terminator.
BlockGraph graph_of(llvm::BasicBlock& block, llvm::AAResults& aliases);

void reorder(llvm::BasicBlock& block, const BlockGraph& graph, const StepOrder& order);

}  // namespace scalyc::emit_llvm
