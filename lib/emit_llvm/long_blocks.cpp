#include "long_blocks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

#include "spill.h"

namespace scalyc::emit_llvm {
namespace {

constexpr size_t long_block = 1500;
constexpr size_t short_block = 200;
// For constants, and for what the block does not define.
constexpr unsigned reserved_registers = 3;

}  // namespace

// An empty `asm goto` ends a block at no cost, and unlike a jump it is not undone before the registers are allocated.
void cut_block(llvm::BasicBlock& block, size_t piece) {
  std::vector<llvm::Instruction*> starts;
  size_t length = 0;
  bool awaits_sum = false;  // a product, which must stay with it to fuse
  for (llvm::Instruction& instruction : block) {
    if (llvm::isa<llvm::AllocaInst, llvm::PHINode>(instruction)) continue;
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
      awaits_sum = instruction.getOpcode() == llvm::Instruction::FMul && instruction.hasOneUse();
    bool ends_expression = !awaits_sum && (instruction.getType()->isVoidTy() || instruction.hasNUsesOrMore(2));
    if (++length < piece || !ends_expression || instruction.isTerminator()) continue;
    starts.push_back(instruction.getNextNode());
    length = 0;
  }
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(block.getContext()), false);
  for (llvm::Instruction* start : llvm::reverse(starts)) {
    llvm::BasicBlock* rest = block.splitBasicBlock(start);
    block.getTerminator()->eraseFromParent();
    llvm::IRBuilder<>(&block).CreateCallBr(type, llvm::InlineAsm::get(type, "", "", true), rest, {});
  }
}

void tame_long_blocks(llvm::Module& module, unsigned registers) {
  std::vector<llvm::BasicBlock*> blocks;
  for (llvm::Function& function : module)
    for (llvm::BasicBlock& block : function)
      if (block.size() > long_block) blocks.push_back(&block);
  for (llvm::BasicBlock* block : blocks) {
    spill_floats(*block, registers - reserved_registers);
    cut_block(*block, short_block);
  }
}

}  // namespace scalyc::emit_llvm
