#include "nesting.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::emit_c {
namespace {

using ir::Op;

// About as many as fit on a line.
constexpr int most_operations = 6;

}  // namespace

Nesting::Nesting(const ir::Function& function) : function_(function) {
  count_uses(function.body);
  nest_within(function.body);
}

void Nesting::count_uses(ir::RegionId region) {
  for (ir::ValueId result : function_[region].results) ++uses_[result];
  for (ir::InstructionId id : llvm::reverse(function_[region].body)) {
    const ir::Instruction& instruction = function_[id];
    if (is_scalar_expression(instruction) && !uses_.contains(instruction.result())) {
      unused_.insert(&instruction);
      continue;
    }
    for (ir::RegionId inner : instruction.regions) count_uses(inner);
    for (ir::ValueId operand : instruction.operands) ++uses_[operand];
  }
}

void Nesting::nest_within(ir::RegionId region) {
  llvm::DenseMap<ir::ValueId, int> waiting;  // with the operations in each
  for (ir::InstructionId id : function_[region].body) {
    const ir::Instruction& instruction = function_[id];
    if (is_unused(instruction)) continue;
    bool stores_scalar = instruction.op == Op::Store && !function_.type(instruction.operands[2]).is_vector();
    int operations = 1;
    if (is_scalar_expression(instruction) || stores_scalar || instruction.op == Op::If) {
      for (ir::ValueId operand : instruction.operands) {
        int own = waiting.lookup(operand);
        if (own == 0 || operations + own > most_operations) continue;
        operations += own;
        nested_.insert(operand);
      }
    }
    if (ir::info(instruction.op).effect == ir::Effect::Writes) waiting.clear();
    if (may_nest(instruction)) waiting[instruction.result()] = operations;
    for (ir::RegionId inner : instruction.regions) nest_within(inner);
  }
}

bool Nesting::is_scalar_expression(const ir::Instruction& instruction) const {
  if (ir::info(instruction.op).effect == ir::Effect::Writes || instruction.results.size() != 1) return false;
  ir::Type type = function_.type(instruction.result());
  return !type.is_buffer && !type.is_vector() && !function_.type(instruction.operands[0]).is_vector();
}

bool Nesting::may_nest(const ir::Instruction& instruction) const {
  if (!is_scalar_expression(instruction)) return false;
  const ir::Value& value = function_[instruction.result()];
  // A choice between literals would be an int.
  bool keeps_its_type = instruction.op != Op::Select || !value.type.is_integer();
  return keeps_its_type && value.name.empty() && uses_.lookup(instruction.result()) == 1;
}

}  // namespace scalyc::emit_c
