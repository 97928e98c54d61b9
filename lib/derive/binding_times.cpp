#include "binding_times.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::derive {

using namespace ir;

BindingTimes::BindingTimes(const Function& function, const analysis::Aliases& aliases)
    : function_(function), aliases_(aliases) {
  for (ValueId parameter : function.parameters())
    (function.type(parameter).is_buffer ? dynamic_roots_ : dynamic_).insert(parameter);
  while (std::exchange(changed_, false)) visit(function.body, false);
}

bool BindingTimes::any_dynamic(ValueSpan values) const {
  return llvm::any_of(values, [&](ValueId value) { return is_dynamic(value); });
}

bool BindingTimes::holds_dynamic(ValueId buffer) const {
  return is_float(function_.type(buffer).scalar) ||
         llvm::any_of(aliases_.roots(buffer), [&](ValueId root) { return dynamic_roots_.contains(root); });
}

void BindingTimes::visit(RegionId region, bool under_dynamic_branch) {
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    bool has_dynamic_operand = any_dynamic(instruction.operands);
    for (RegionId inner : instruction.regions)
      visit(inner, under_dynamic_branch || (instruction.op == Op::If && has_dynamic_operand));
    if (instruction.op == Op::Store && (has_dynamic_operand || under_dynamic_branch))
      for (ValueId root : aliases_.roots(instruction.operands[0])) changed_ |= dynamic_roots_.insert(root).second;
    for (auto [position, result] : llvm::enumerate(instruction.results)) {
      if (instruction.is_loop()) {
        ValueId carried = function_.carried(instruction)[position];
        mark(carried, any_dynamic({instruction.initial()[position], function_.yielded(instruction)[position]}));
        mark(result, is_dynamic(carried));
        continue;
      }
      mark(result, has_dynamic_operand || instruction.op == Op::Call ||
                       (instruction.op == Op::Load && holds_dynamic(instruction.operands[0])));
      for (RegionId arm : instruction.regions) mark(result, is_dynamic(function_[arm].results[position]));
    }
  }
}

}  // namespace scalyc::derive
