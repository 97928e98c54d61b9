#include "activity.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::derive {

using namespace ir;

namespace {

using Flow = llvm::function_ref<void(ValueId, ValueId)>;

// From each value to the merge that it may become.
void for_each_merge(const Function& function, const Instruction& instruction, Flow visit) {
  auto pairwise = [&](ValueSpan from, ValueSpan to) {
    for (auto [source, target] : llvm::zip_equal(from, to)) visit(source, target);
  };
  if (instruction.op == Op::Select)
    for (ValueId side : llvm::drop_begin(instruction.operands)) visit(side, instruction.result());
  if (instruction.op == Op::If)
    for (RegionId arm : instruction.regions) pairwise(function[arm].results, instruction.results);
  if (instruction.is_loop()) {
    pairwise(instruction.initial(), function.carried(instruction));
    pairwise(function.yielded(instruction), function.carried(instruction));
    pairwise(function.carried(instruction), instruction.results);
  }
}

void for_each_flow(const Module& module, const Function& function, const Instruction& instruction, Flow visit) {
  ValueSpan in = instruction.operands;
  for_each_merge(function, instruction, visit);
  if (!instruction.regions.empty() || instruction.op == Op::Detach) return;
  if (instruction.op == Op::Store) visit(in[2], in[0]);
  for (ValueId operand : in)
    for (ValueId result : instruction.results) visit(operand, result);
  if (instruction.op != Op::Call || module[instruction.callee()].derivative) return;
  // The derivative of a recursive call takes and gives a tangent for each buffer, or for none.
  auto touched = llvm::to_vector(llvm::concat<const ValueId>(instruction.operands, instruction.results));
  for (ValueId from : touched)
    for (ValueId to : touched)
      if (function.type(to).is_buffer || (function.type(from).is_buffer && !llvm::is_contained(in, to)))
        visit(from, to);
}

}  // namespace

Activity::Activity(const Module& module, const Function& function, ValueSpan seeds) : classes_(function.values.size()) {
  auto can_vary = [&](ValueId value) { return is_float(function.type(value).scalar) && !function.bits(value); };
  Values merges;
  function.walk([&](const Instruction& instruction) {
    if (instruction.op == Op::View) classes_.join(instruction.operands[0].index, instruction.result().index);
    for_each_merge(function, instruction, [&](ValueId from, ValueId to) {
      if (!function.type(to).is_buffer) return;
      merges.push_back(to);
      if (can_vary(from)) classes_.join(from.index, to.index);
    });
  });
  classes_.compress();
  merged_ = active_ = llvm::BitVector(classes_.getNumClasses());
  for (ValueId merge : merges) merged_.set(class_of(merge));

  std::vector<Values> successors(classes_.getNumClasses());
  function.walk([&](const Instruction& instruction) {
    for_each_flow(module, function, instruction,
                  [&](ValueId from, ValueId to) { successors[class_of(from)].push_back(to); });
  });
  for (Values pending(seeds); !pending.empty();) {
    ValueId value = pending.pop_back_val();
    if (!can_vary(value) || (*this)[value]) continue;
    active_.set(class_of(value));
    pending.append(successors[class_of(value)]);
  }
}

bool Activity::any(ValueSpan values) const {
  return llvm::any_of(values, [&](ValueId value) { return (*this)[value]; });
}

bool Activity::includes(const Instruction& instruction) const {
  return instruction.op == Op::Store ? (*this)[instruction.operands[0]] : any(instruction.results);
}

}  // namespace scalyc::derive
