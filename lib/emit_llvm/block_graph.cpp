#include "block_graph.h"

#include <llvm/IR/Instructions.h>

#include "memory_order.h"

namespace scalyc::emit_llvm {
namespace {

using llvm::Instruction;

bool can_move(const Instruction& instruction) {
  return !instruction.isTerminator() && !llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction);
}

BlockGraph list_steps(llvm::BasicBlock& block) {
  llvm::DenseSet<const Instruction*> fused;
  for (const Instruction& instruction : block) fused.insert(fused_operand(instruction));
  BlockGraph graph;
  for (Instruction& instruction : block) {
    if (!can_move(instruction) || fused.contains(&instruction)) continue;
    Step& step = graph.emplace_back();
    if (Instruction* operand = fused_operand(instruction)) step.instructions.push_back(operand);
    step.instructions.push_back(&instruction);
  }
  return graph;
}

}  // namespace

Instruction* fused_operand(const Instruction& user) {
  bool is_sum = user.getOpcode() == Instruction::FAdd || user.getOpcode() == Instruction::FSub;
  if (!is_sum && !llvm::isa<llvm::LoadInst, llvm::StoreInst>(user)) return nullptr;
  for (const llvm::Use& use : llvm::reverse(user.operands())) {
    auto* operand = llvm::dyn_cast<Instruction>(use.get());
    if (operand != nullptr && operand->hasOneUse() && operand->getParent() == user.getParent() &&
        (is_sum ? operand->getOpcode() == Instruction::FMul : llvm::isa<llvm::GetElementPtrInst>(operand)))
      return operand;
  }
  return nullptr;
}

BlockGraph graph_of(llvm::BasicBlock& block, llvm::AAResults& aliases) {
  BlockGraph graph = list_steps(block);
  MemoryOrder memory = memory_order(block, aliases);
  llvm::DenseMap<const llvm::Value*, uint32_t> numbers;
  llvm::DenseSet<const Instruction*> pinned;  // by a later access
  for (uint32_t number = 0; number < graph.size(); ++number) {
    Step& step = graph[number];
    auto wait_for = [&](const llvm::Value* value) {
      auto found = numbers.find(value);
      if (found == numbers.end() ||
          llvm::is_contained(llvm::ArrayRef(graph[found->second].followers).take_back(), number))
        return;
      step.sources.push_back(found->second);
      graph[found->second].followers.push_back(number);
    };
    for (const Instruction* instruction : step.instructions)
      for (const llvm::Value* operand : instruction->operand_values()) wait_for(operand);
    for (uint32_t source : step.sources) {
      llvm::Type* type = graph[source].instructions.back()->getType();
      if (!type->isFPOrFPVectorTy() && !type->isStructTy()) continue;
      step.inputs.push_back(source);
      graph[source].readers.push_back(number);
    }
    for (const Instruction* earlier : memory.lookup(step.instructions.back())) {
      wait_for(earlier);
      pinned.insert(earlier);
    }
    numbers[step.instructions.back()] = number;
  }
  for (Step& step : graph)
    step.is_reloadable = llvm::isa<llvm::LoadInst>(step.instructions.back()) && step.sources.empty() &&
                         !step.readers.empty() && !pinned.contains(step.instructions.back());
  return graph;
}

void reorder(llvm::BasicBlock& block, const BlockGraph& graph, const StepOrder& order) {
  for (uint32_t number : order)
    for (Instruction* instruction : graph[number].instructions)
      instruction->moveBefore(block.getTerminator()->getIterator());
  // A call's results come apart at once, so that each can be spilt by itself.
  for (Instruction& instruction : llvm::make_early_inc_range(block))
    if (auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(part->getAggregateOperand()); call && call->getParent() == &block)
        part->moveAfter(call);
}

}  // namespace scalyc::emit_llvm
