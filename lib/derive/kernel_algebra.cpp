#include "kernel_algebra.h"

#include <cmath>

namespace scalyc::derive {

using namespace ir;
using Coefficient = KernelAlgebra::Coefficient;

Coefficient KernelAlgebra::lift(ValueId value, bool is_gated) const {
  const Function& function = builder_.function();
  if (const Instruction* negation = function.definition(value, Op::Negate))
    return {negation->operands[0], true, is_gated};
  if (auto constant = function.real(value))
    return {builder_.real(std::fabs(*constant), function.type(value)), *constant < 0};
  return {value, false, is_gated};
}

ValueId KernelAlgebra::lower(const Coefficient& a) const {
  return a.is_negated ? builder_.apply(Op::Negate, a.value) : a.value;
}

ValueId KernelAlgebra::gated_product(const Coefficient& gate, const Coefficient& other) const {
  const Function& function = builder_.function();
  ValueId zero = builder_.zero(function.type(gate.value));
  if (const Instruction* choice = function.definition(gate.value, Op::Select)) {
    ValueId condition = choice->operands[0];
    auto side = [&](size_t operand) {
      return lower(product(lift(choice->operands[operand], true), {other.value, false, other.is_gated}));
    };
    if (choice->operands[2] == zero && function.bits(choice->operands[1]))
      return builder_.select(condition, side(1), zero);
    if (choice->operands[1] == zero && function.bits(choice->operands[2]))
      return builder_.select(condition, zero, side(2));
  }
  return builder_.apply(other.is_gated ? Op::GateBoth : Op::Gate, gate.value, other.value);
}

bool KernelAlgebra::is_finite(const Coefficient& a) const {
  const Function& function = builder_.function();
  const Instruction* load = function.definition(a.value, Op::Load);
  if (!load || function[load->operands[0]].kind != Value::Kind::Table)
    return std::isfinite(function.real(a.value).value_or(NAN));
  const Table& table = builder_.module().tables[function[load->operands[0]].table()];
  for (int64_t index = 0; index < table.size(); ++index)
    if (!std::isfinite(float_value(table.element, table.at(index)))) return false;
  return true;
}

Coefficient KernelAlgebra::product(const Coefficient& a, const Coefficient& b) const {
  ValueId value = (!a.is_gated && !b.is_gated) || is_finite(a) || is_finite(b) ? builder_.multiply(a.value, b.value)
                  : a.is_gated                                                 ? gated_product(a, b)
                                                                               : gated_product(b, a);
  return {value, a.is_negated != b.is_negated, a.is_gated || b.is_gated};
}

Coefficient KernelAlgebra::sum(const Coefficient& a, const Coefficient& b) const {
  if (is_zero(a)) return b;
  if (is_zero(b)) return a;
  bool is_gated = a.is_gated && b.is_gated;
  if (a.is_negated == b.is_negated) return {builder_.add(a.value, b.value), a.is_negated, is_gated};
  return lift(a.is_negated ? builder_.subtract(b.value, a.value) : builder_.subtract(a.value, b.value), is_gated);
}

}  // namespace scalyc::derive
