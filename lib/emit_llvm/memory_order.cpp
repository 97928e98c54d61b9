#include "memory_order.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/Instructions.h>

namespace scalyc::emit_llvm {
namespace {

// Each is compared with all before it, so past this many, one becomes a barrier.
constexpr size_t most_compared = 600;

}  // namespace

MemoryOrder memory_order(const llvm::BasicBlock& block, llvm::AAResults& aliases) {
  llvm::BatchAAResults batch(aliases);
  MemoryOrder order;
  const llvm::Instruction* barrier = nullptr;
  std::vector<const llvm::Instruction*> since_barrier;
  for (const llvm::Instruction& instruction : block) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!instruction.mayReadOrWriteMemory() ||
        (load != nullptr && batch.pointsToConstantMemory(llvm::MemoryLocation::get(load))))
      continue;
    bool is_barrier = !llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) || since_barrier.size() == most_compared;
    auto& before = order[&instruction];
    if (barrier != nullptr) before.push_back(barrier);
    for (const llvm::Instruction* earlier : since_barrier)
      if (is_barrier || ((instruction.mayWriteToMemory() || earlier->mayWriteToMemory()) &&
                         !batch.isNoAlias(llvm::MemoryLocation::get(earlier), llvm::MemoryLocation::get(&instruction))))
        before.push_back(earlier);
    since_barrier.push_back(&instruction);
    if (!is_barrier) continue;
    barrier = &instruction;
    since_barrier.clear();
  }
  return order;
}

}  // namespace scalyc::emit_llvm
