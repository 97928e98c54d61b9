#include "recurrences.h"

#include <llvm/ADT/STLExtras.h>

#include "scalyc/ir/evaluate.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr size_t most_steps = 48;

bool is_harmless(const Function& function, const Instruction& step) {
  if (step.op == Op::Quotient || step.op == Op::Remainder) return function[step.operands[1]].range.low > 0;
  return is_arithmetic(step.op) && (step.op != Op::Convert || function.type(step.result()).is_float());
}

// Adds all that the value is made from, and gives whether that is arithmetic alone.
bool trace(const Function& function, const Instruction& loop, ValueId value, Recurrences& found) {
  if (const Instruction* step = function.definition(value)) {
    if (step->parent != loop.regions[0] || !found.steps.insert(step).second) return true;
    return found.steps.size() <= most_steps && is_harmless(function, *step) &&
           llvm::all_of(step->operands, [&](ValueId operand) { return trace(function, loop, operand, found); });
  }
  const auto* carried = llvm::find(function.carried(loop), value);
  return carried == function.carried(loop).end() || !found.carried.insert(value).second ||
         trace(function, loop, function.yielded(loop)[carried - function.carried(loop).begin()], found);
}

bool feeds_the_rest(const Function& function, const Instruction& loop, const Recurrences& found) {
  llvm::DenseSet<ValueId> reached = found.carried;
  bool feeds = false;
  function.walk(loop.regions[0], [&](const Instruction& user) {
    if (llvm::none_of(user.operands, [&](ValueId operand) { return reached.contains(operand); })) return;
    if (found.steps.contains(&user))
      reached.insert(user.result());
    else
      feeds |= user.op < Op::AddOverflows || user.op > Op::MultiplyOverflows;
  });
  return feeds;
}

}  // namespace

Recurrences::Recurrences(const Function& function, const Instruction& loop) {
  for (ValueId value : function.carried(loop)) {
    Recurrences own;
    if (function.type(value).is_buffer || !trace(function, loop, value, own) || !feeds_the_rest(function, loop, own))
      continue;
    carried.insert_range(own.carried);
    steps.insert_range(own.steps);
  }
}

}  // namespace scalyc::passes
