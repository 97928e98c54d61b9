#include "fit_registers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "fewest_spills.h"
#include "float_table.h"
#include "long_blocks.h"
#include "spill.h"

namespace scalyc::emit_llvm {
namespace {

// In instructions.
constexpr size_t least_to_order = 64;
constexpr size_t least_to_spill = 400;  // LLVM's own spills are as good on a shorter block
constexpr size_t piece = 1;             // so a cut follows every expression

constexpr unsigned spare_registers = 1;  // for what the block does not define

unsigned widest_float(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [](const llvm::Instruction& one) { return one.getType()->isDoubleTy(); }) ? 64 : 32;
}

unsigned float_registers(const llvm::BasicBlock& block, const Target& target) {
  const llvm::Triple& triple = block.getModule()->getTargetTriple();
  if (triple.isX86()) return target.vector_bytes < 64 ? 16 : 32;
  return triple.isARM() || triple.isThumb() ? 1024 / widest_float(block) : 32;
}

// Across a call, or in software, floats have fewer registers than the count says.
bool keeps_floats_in_registers(const llvm::BasicBlock& block, const Target& target) {
  return target.vector_bytes == 0 && widest_float(block) <= target.fpu_bits &&
         llvm::none_of(block, [](const llvm::Instruction& one) {
           return llvm::isa<llvm::CallInst>(one) && !llvm::isa<llvm::IntrinsicInst>(one);
         });
}

// Constants then take their turn in registers like other values, and are not repeated in a pool every kilobyte.
void load_constants(llvm::BasicBlock& block) {
  llvm::MapVector<llvm::Type*, llvm::MapVector<llvm::Value*, std::vector<llvm::Use*>>> by_type;
  for (llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end()))
    for (llvm::Use& use : instruction.operands())
      if (llvm::isa<llvm::ConstantFP>(use) && !use->getType()->isVectorTy())
        by_type[use->getType()][use].push_back(&use);
  llvm::IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
  for (auto& [type, uses] : by_type) {
    llvm::Value* table = float_table(*block.getModule(), llvm::to_vector(uses.keys()));
    for (auto [index, own] : llvm::enumerate(uses.values())) {
      llvm::Value* loaded = builder.CreateLoad(type, builder.CreateConstGEP1_32(type, table, index));
      for (llvm::Use* use : own) use->set(loaded);
    }
  }
}

// Arm multiplies and adds in one instruction, rounding twice. So each sum can have a product of its own for nothing,
// and none is kept.
void unshare_products(llvm::BasicBlock& block) {
  auto can_fuse = [&](const llvm::User* user) {
    const auto* sum = llvm::cast<llvm::Instruction>(user);
    return (sum->getOpcode() == llvm::Instruction::FAdd || sum->getOpcode() == llvm::Instruction::FSub) &&
           sum->getParent() == &block && sum->getOperand(0) != sum->getOperand(1) && fused_operand(*sum) == nullptr;
  };
  for (llvm::Instruction& product : block)
    if (product.getOpcode() == llvm::Instruction::FMul && llvm::all_of(product.users(), can_fuse))
      while (product.hasNUsesOrMore(2)) {
        llvm::Use& use = *product.use_begin();
        use.set(llvm::IRBuilder<>(llvm::cast<llvm::Instruction>(use.getUser())).Insert(product.clone()));
      }
}

SteadyLoads steady_loads(const BlockGraph& graph) {
  SteadyLoads loads;
  for (const Step& step : graph)
    if (step.is_reloadable) loads.insert(step.instructions.back());
  return loads;
}

}  // namespace

void fit_registers(llvm::Function& function, llvm::AAResults& aliases, const Target& target) {
  std::vector<llvm::BasicBlock*> ordered;
  for (llvm::BasicBlock& block : function) {
    if (block.size() < least_to_order) continue;
    unsigned registers = float_registers(block, target) - spare_registers;
    bool spills_here = block.size() >= least_to_spill && keeps_floats_in_registers(block, target);
    if (spills_here) load_constants(block);
    if (spills_here && function.getParent()->getTargetTriple().isThumb()) unshare_products(block);
    BlockGraph graph = graph_of(block, aliases);
    reorder(block, graph, order_with_fewest_spills(graph, registers));
    if (spills_here) spill_floats(block, registers, steady_loads(graph));
    ordered.push_back(&block);
  }
  // Last, as `aliases` knows only the blocks that there were.
  for (llvm::BasicBlock* block : ordered) cut_block(*block, piece);
}

}  // namespace scalyc::emit_llvm
