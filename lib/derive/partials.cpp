#include "partials.h"

#include <llvm/ADT/STLExtras.h>

#include "prepare.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

void straighten(Module& module, Function& rule) {
  prepare_to_trace(module, rule, Blocks::Follow);
  rule.walk([](const Instruction& instruction) {
    if (!instruction.regions.empty() || instruction.op == Op::Alloc) throw Untraceable();
  });
}

Function alone(const Function& function, const Instruction& instruction) {
  Function single;
  Instruction copy{
      .op = instruction.op, .flags = instruction.flags, .parent = single.body, .attribute = instruction.attribute};
  for (ValueId operand : instruction.operands)
    copy.operands.push_back(single.add_parameter(single.body, function.type(operand)));
  for (ValueId result : instruction.results) single.result_types.push_back(function.type(result));
  llvm::append_range(single.regions[single.body].results,
                     single[single.append(std::move(copy), single.result_types)].results);
  return single;
}

}  // namespace

Partials::Partials(Module& module, Flags float_flags, Span request)
    : module_(module),
      linearisations_(module, {.float_flags = float_flags,
                               .request = request,
                               .gates_tangents = false,
                               .prepare = [&module](Function& rule) { straighten(module, rule); }}) {}

Function Partials::derivative(const Function& function, size_t position) {
  Function made;
  Builder builder(module_, made);
  Duals arguments{.tangents = Values(function.parameters().size())};
  for (ValueId parameter : function.parameters())
    arguments.values.push_back(builder.parameter(function.type(parameter)));
  ValueId seed = function.parameters()[position];
  arguments.tangents[position] = builder.real(1, function.type(seed));
  Values results = linearisations_.emit(builder, function, Activity(module_, function, seed), arguments).tangents;
  for (auto [result, type] : llvm::zip_equal(results, function.result_types))
    if (!result) result = builder.zero(type);
  builder.finish(results);
  transform::remove_dead_code(module_, made);
  return made;
}

const Function& Partials::formula(const Function& function, const Instruction& instruction,
                                  llvm::ArrayRef<size_t> positions) {
  std::vector<int64_t> key{static_cast<int64_t>(instruction.op),
                           instruction.attribute,
                           instruction.flags.contract,
                           instruction.flags.fast,
                           function.type(instruction.operands[0]).key(),
                           function.type(instruction.result()).key()};
  llvm::append_range(key, positions);
  if (auto known = formulas_.find(key); known != formulas_.end()) return known->second;
  Function made = positions.size() > 1
                      ? derivative(formula(function, instruction, positions.drop_back()), positions.back())
                      : derivative(alone(function, instruction), positions[0]);
  return formulas_[key] = std::move(made);
}

Values Partials::emit(Builder& builder, const Function& function, const Instruction& instruction, ValueSpan operands,
                      llvm::ArrayRef<size_t> positions) {
  const Function& partial = formula(function, instruction, positions);
  Values results = transform::inline_call(builder, partial, operands, transform::Blame::Caller);
  for (ValueId& result : results)
    if (!builder.type(result).is_float() || builder.function().real(result) == 0.0) result = {};
  return results;
}

}  // namespace scalyc::derive
