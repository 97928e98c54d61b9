#include "structural_zeros.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::derive {

using namespace ir;

namespace {

// Zero also stands for false.
enum class Known : uint8_t { Nothing, Zero, True };

Known classify(Type type, std::optional<Bits> bits) {
  if (!bits) return Known::Nothing;
  if (type.is_float() ? float_value(type.scalar, *bits) == 0 : *bits == 0) return Known::Zero;
  return type == Scalar::Bool ? Known::True : Known::Nothing;
}

Known propagate(Op op, llvm::ArrayRef<Known> in) {
  using enum Known;
  auto agreed = [](Known a, Known b) { return a == b ? a : Nothing; };
  switch (op) {
    case Op::Add:
    case Op::Subtract: return agreed(in[0], in[1]);
    case Op::Multiply:
    case Op::Gate:
    case Op::GateBoth:
    case Op::And: return llvm::is_contained(in, Zero) ? Zero : agreed(in[0], in[1]);
    case Op::Or: return llvm::is_contained(in, True) ? True : agreed(in[0], in[1]);
    case Op::Not: return in[0] == Nothing ? Nothing : in[0] == Zero ? True : Zero;
    case Op::Negate:
    case Op::Divide:
    case Op::Convert: return in[0] == Zero ? Zero : Nothing;
    case Op::Select: return in[0] == Nothing ? agreed(in[1], in[2]) : in[in[0] == True ? 1 : 2];
    default: return Nothing;
  }
}

llvm::BitVector find_zeros(const Function& function, std::string_view parameters) {
  IdVector<ValueId, Known> known;
  for (const Value& value : function.values)
    known.add(
        value.kind == Value::Kind::Parameter
            ? static_cast<Known>(parameters[value.position])
            : classify(value.type, value.kind == Value::Kind::Constant ? std::optional(value.payload) : std::nullopt));
  function.walk([&](const Instruction& instruction) {
    llvm::SmallVector<Known, 3> operands;
    for (ValueId operand : instruction.operands) operands.push_back(known[operand]);
    for (ValueId result : instruction.results) known[result] = propagate(instruction.op, operands);
  });
  llvm::BitVector zeros;
  for (ValueId result : function.results()) zeros.push_back(known[result] == Known::Zero);
  return zeros;
}

}  // namespace

const llvm::BitVector& StructuralZeros::of(size_t instance) {
  const Function& function = dataflow_.function_of(instance);
  std::string inputs;
  for (auto [parameter, ref] : llvm::zip_equal(function.parameters(), dataflow_.inputs(instance)))
    inputs += static_cast<char>(classify(function.type(parameter), known_bits(module_, ref)));
  auto [entry, is_new] = by_inputs_.try_emplace({dataflow_.instances[instance].kernel, inputs});
  if (is_new) entry->second = find_zeros(function, inputs);
  return entry->second;
}

}  // namespace scalyc::derive
