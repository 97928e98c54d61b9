#include "stack_usage.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace scalyc::emit_llvm {
namespace {

int64_t frame_bytes(const llvm::MachineFunction& function) {
  const llvm::MachineFrameInfo& frame = function.getFrameInfo();
  const llvm::TargetFrameLowering& lowering = *function.getSubtarget().getFrameLowering();
  // The local area starts below the return address, where a call pushes one.
  uint64_t bytes = frame.getStackSize() - lowering.getOffsetOfLocalArea();
  if (!lowering.hasReservedCallFrame(function)) bytes += frame.getMaxCallFrameSize();
  // The prologue rounds the stack pointer down, and then the size of the locals up.
  if (function.getSubtarget().getRegisterInfo()->hasStackRealignment(function))
    bytes += 2 * frame.getMaxAlign().value();
  return static_cast<int64_t>(bytes);
}

}  // namespace

void StackUsage::record(const llvm::MachineFunction& function) {
  Function& recorded = functions_[function.getName().str()];
  recorded.is_entry = !function.getFunction().hasLocalLinkage();
  recorded.frame_bytes = frame_bytes(function);
  // Only C has these two. They are listed as callees with no code, which the figure leaves out.
  if (function.getFrameInfo().hasVarSizedObjects()) recorded.callees.insert("arrays of variable length");
  for (const llvm::Instruction& instruction : llvm::instructions(function.getFunction()))
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call != nullptr && call->isIndirectCall())
      recorded.callees.insert("calls through pointers");
  // To name a function counts as a call of it, which may be through a register.
  for (const llvm::MachineBasicBlock& block : function) {
    for (const llvm::MachineInstr& instruction : block.instrs()) {
      for (const llvm::MachineOperand& operand : instruction.operands()) {
        if (operand.isSymbol() && instruction.isCall()) recorded.callees.insert(operand.getSymbolName());
        if (operand.isGlobal() && llvm::isa<llvm::Function>(operand.getGlobal()))
          recorded.callees.insert(operand.getGlobal()->getName().str());
      }
    }
  }
}

class StackUsage::Search {
 public:
  explicit Search(const std::map<std::string, Function>& functions) : functions_(functions) {}

  interface::Frame from(const std::string& entry) && {
    int64_t bytes = depth(entry);
    return {.bytes = bytes, .is_exact = true, .left_out = {left_out_.begin(), left_out_.end()}};
  }

 private:
  int64_t depth(const std::string& name) {
    auto function = functions_.find(name);
    if (function == functions_.end()) {
      left_out_.insert(name);
      return 0;
    }
    auto [known, is_new] = depths_.try_emplace(name);
    if (is_new) {
      int64_t deepest = 0;
      for (const std::string& callee : function->second.callees) deepest = std::max(deepest, depth(callee));
      known->second = function->second.frame_bytes + deepest;
    }
    if (!known->second) left_out_.insert("recursion");
    return known->second.value_or(0);
  }

  const std::map<std::string, Function>& functions_;
  std::map<std::string, std::optional<int64_t>> depths_;  // empty while the function is on the path
  std::set<std::string> left_out_;
};

std::map<std::string, interface::Frame> StackUsage::worst_cases() const {
  std::map<std::string, interface::Frame> frames;
  for (const auto& [name, function] : functions_)
    if (function.is_entry) frames[name] = Search(functions_).from(name);
  return frames;
}

}  // namespace scalyc::emit_llvm
