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

// To name a function counts as a call of it, which may be through a register.
void add_named(MachineFunction& function, const llvm::Value* value) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(value)) {
    const auto* callee = llvm::dyn_cast<llvm::Function>(global);
    if (callee == nullptr)
      function.data.insert(global->getName().str());
    else if (!callee->isIntrinsic())
      function.callees.insert(callee->getName().str());
  } else if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) {
    for (const llvm::Value* part : constant->operand_values()) add_named(function, part);
  }
}

class DeepestPath {
 public:
  explicit DeepestPath(const MachineFunctions& functions) : functions_(functions) {}

  interface::Frame from(const std::string& entry) && {
    int64_t bytes = depth(entry);
    return {bytes, /*is_exact=*/true, {left_out_.begin(), left_out_.end()}, is_bounded_};
  }

 private:
  void leave_out_unbounded(const char* cause) {
    left_out_.insert(cause);
    is_bounded_ = false;
  }

  int64_t depth(const std::string& name) {
    auto found = functions_.find(name);
    if (found == functions_.end()) {
      left_out_.insert(name);
      return 0;
    }
    auto [known, is_new] = depths_.try_emplace(name);
    if (is_new) {
      const MachineFunction& function = found->second;
      if (function.has_variable_frame) leave_out_unbounded("arrays of variable length");
      if (function.calls_through_pointers) left_out_.insert("calls through pointers");
      int64_t deepest = 0;
      for (const std::string& callee : function.callees) deepest = std::max(deepest, depth(callee));
      known->second = function.frame_bytes + deepest;
    }
    if (!known->second) leave_out_unbounded("recursion");
    return known->second.value_or(0);
  }

  const MachineFunctions& functions_;
  std::map<std::string, std::optional<int64_t>> depths_;  // empty while the function is on the path
  std::set<std::string> left_out_;
  bool is_bounded_ = true;
};

}  // namespace

MachineFunction describe(const llvm::MachineFunction& function) {
  MachineFunction described{.is_entry = !function.getFunction().hasLocalLinkage(),
                            .frame_bytes = frame_bytes(function),
                            .has_variable_frame = function.getFrameInfo().hasVarSizedObjects()};
  // These come from the IR, since the machine code may keep a callee's address among its constants.
  for (const llvm::Instruction& instruction : llvm::instructions(function.getFunction())) {
    for (const llvm::Value* operand : instruction.operand_values()) add_named(described, operand);
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call != nullptr && call->isIndirectCall())
      described.calls_through_pointers = true;
  }
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs())
      for (const llvm::MachineOperand& operand : instruction.operands()) {
        if (operand.isSymbol() && instruction.isCall()) described.callees.insert(operand.getSymbolName());
        if (operand.isGlobal()) add_named(described, operand.getGlobal());
      }
  return described;
}

std::map<std::string, interface::Frame> worst_cases(const MachineFunctions& functions) {
  std::map<std::string, interface::Frame> frames;
  for (const auto& [name, function] : functions)
    if (function.is_entry) frames[name] = DeepestPath(functions).from(name);
  return frames;
}

}  // namespace scalyc::emit_llvm
