// The builder's identities. Each keeps every bit of the result, nan payloads aside.
// The operands of an op that commutes arrive with any constant last.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "scalyc/ir/affine.h"
#include "scalyc/ir/builder.h"
#include "scalyc/ir/evaluate.h"

namespace scalyc::ir {
namespace {

// Its reciprocal is then exact, and normal in either width.
bool is_moderate_power_of_two(double value) {
  int exponent = 0;
  return std::fabs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 100;
}

Op arithmetic_of(Op overflow_test) {
  if (overflow_test == Op::AddOverflows) return Op::Add;
  return overflow_test == Op::SubtractOverflows ? Op::Subtract : Op::Multiply;
}

// Whether wrapping cannot have touched the form, or a sum of a few like it.
bool is_small(const Affine& form) {
  auto fits = [](int64_t number) { return number > INT32_MIN && number < INT32_MAX; };
  return fits(form.constant) && std::ranges::all_of(form.terms, fits, &Affine::Term::coefficient);
}

}  // namespace

ValueId Builder::fold(Op op, Type result, ValueSpan operands) {
  if (op >= Op::Alloc) return fold_memory(op, result, operands);
  if (!is_arithmetic(op)) return fold_lanes(op, result, operands);
  if (op == Op::Select) return fold_select(operands[0], operands[1], operands[2]);
  Type operand = type(operands[0]);
  if (llvm::all_of(operands, [&](ValueId value) { return function_.bits(value).has_value(); })) {
    Bits first = *function_.bits(operands.front());
    return function_.constant(result,
                              evaluate(op, operand.scalar, result.scalar, first, *function_.bits(operands.back())));
  }
  if (op == Op::Convert && operand == result) return operands[0];
  if (op == Op::Bitcast) {
    const Instruction* inner = function_.definition(operands[0], Op::Bitcast);
    return inner ? inner->operands[0] : ValueId();
  }
  if (operand.is_float()) return fold_float(op, operands);
  if (op >= Op::Equal && op <= Op::LessEqual) return fold_comparison(op, result, operands[0], operands[1]);
  if (op >= Op::And && op <= Op::Not) return fold_logic(op, operands);
  return fold_integer(op, result, operands);
}

ValueId Builder::fold_float(Op op, ValueSpan operands) {
  ValueId a = operands.front();
  ValueId b = operands.back();
  std::optional<double> constant = function_.real(b);
  auto negated = [&](ValueId value) {
    const Instruction* negation = function_.definition(value, Op::Negate);
    return negation ? negation->operands[0] : ValueId();
  };
  switch (op) {
    case Op::Negate: return negated(a);
    case Op::Add:
      if (constant == 0.0 && std::signbit(*constant)) return a;
      if (negated(b)) return subtract(a, negated(b));
      return negated(a) ? subtract(b, negated(a)) : ValueId();
    case Op::Subtract:
      if (constant == 0.0 && !std::signbit(*constant)) return a;
      return negated(b) ? add(a, negated(b)) : ValueId();
    case Op::Multiply:
      if (constant == 1.0) return a;
      if (constant == -1.0) return apply(Op::Negate, a);
      if (negated(a) && constant) return multiply(negated(a), real(-*constant, type(a)));
      return negated(a) && negated(b) ? multiply(negated(a), negated(b)) : ValueId();
    case Op::Gate:
      if (std::optional<double> gate = function_.real(a)) return gate == 0.0 ? zero(type(a)) : multiply(a, b);
      return {};
    case Op::GateBoth:
      if (!constant) return {};
      return constant == 0.0 ? zero(type(a)) : apply(Op::Gate, a, b);
    case Op::Divide:
      return constant && is_moderate_power_of_two(*constant) ? multiply(a, real(1 / *constant, type(a))) : ValueId();
    default: return {};
  }
}

ValueId Builder::fold_integer(Op op, Type result, ValueSpan operands) {
  ValueId a = operands.front();
  ValueId b = operands.back();
  std::optional<int64_t> constant = function_.integer(b);
  switch (op) {
    case Op::Add:
      if (constant == 0) return a;
      if (const Instruction* inner = function_.definition(a, Op::Add))
        if (constant && function_.integer(inner->operands[1]))
          return add(inner->operands[0], add(inner->operands[1], b));
      return {};
    case Op::Subtract: {
      if (constant) return add(a, apply(Op::Negate, b));
      if (result != Scalar::I64) return {};
      Affine difference = affine_form(function_, a);
      difference.add(affine_form(function_, b), -1);
      return difference.terms.empty() ? integer(difference.constant) : ValueId();
    }
    case Op::Multiply:
      if (constant == 0) return b;
      return constant == 1 ? a : ValueId();
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightLogical: return constant == 0 ? a : ValueId();
    case Op::Quotient:
    case Op::Remainder:
      if (!constant || *constant <= 0 || range(a).low < 0) return {};
      if (range(a).high < *constant) return op == Op::Quotient ? integer(0) : a;
      if (!std::has_single_bit(static_cast<uint64_t>(*constant))) return {};
      if (op == Op::Remainder) return apply(Op::And, a, integer(*constant - 1));
      return apply(Op::ShiftRight, a, integer(std::countr_zero(static_cast<uint64_t>(*constant))));
    case Op::AddOverflows:
    case Op::SubtractOverflows:
    case Op::MultiplyOverflows: return exact_range(arithmetic_of(op), range(a), range(b)) ? boolean(false) : ValueId();
    default: return {};
  }
}

ValueId Builder::fold_logic(Op op, ValueSpan operands) {
  ValueId a = operands.front();
  ValueId b = operands.back();
  if (op == Op::Not) {
    const Instruction* inner = function_.definition(a, Op::Not);
    return inner ? inner->operands[0] : ValueId();
  }
  if (a == b) return op == Op::Xor ? zero(type(a)) : a;
  std::optional<int64_t> constant = function_.integer(b);
  if (constant == 0) return op == Op::And ? b : a;
  if (constant != (type(a).scalar == Scalar::Bool ? 1 : -1) || op == Op::Xor) return {};
  return op == Op::And ? a : b;
}

// Whether a >= b + margin always holds. A loop's index counts as the last value that it takes.
bool Builder::is_at_least(ValueId a, ValueId b, int64_t margin) const {
  if (range(a).low > range(b).high || (margin == 0 && range(a).low == range(b).high)) return true;
  if (type(a) != Scalar::I64) return false;
  Affine slack = exact_affine_form(function_, a);
  Affine lower = exact_affine_form(function_, b);
  if (!is_small(slack) || !is_small(lower)) return false;
  slack.add(lower, -1);
  // Later values come last, so inner loops go before the outer ones that their ends may name.
  while (!slack.terms.empty() && is_small(slack)) {
    auto is_index = [&](const Affine::Term& term) { return term.coefficient < 0 && loop_ends_.contains(term.value); };
    auto term = llvm::find_if(llvm::reverse(slack.terms), is_index);
    if (term == slack.terms.rend()) break;
    Affine distance = exact_affine_form(function_, loop_ends_.lookup(term->value));
    if (!is_small(distance)) return false;
    distance.add({.terms = {{term->value, 1}}, .constant = 1}, -1);
    slack.add(distance, term->coefficient);
  }
  return slack.terms.empty() && is_small(slack) && slack.constant >= margin;
}

ValueId Builder::fold_comparison(Op op, Type result, ValueId a, ValueId b) {
  auto answer = [&](bool holds) { return function_.constant(result, holds ? 1 : 0); };
  if (a == b) return answer(op == Op::Equal || op == Op::LessEqual);
  if (op == Op::Equal || op == Op::NotEqual)
    return is_at_least(a, b, 1) || is_at_least(b, a, 1) ? answer(op == Op::NotEqual) : ValueId();
  if (is_at_least(b, a, op == Op::Less ? 1 : 0)) return answer(true);
  return is_at_least(a, b, op == Op::Less ? 0 : 1) ? answer(false) : ValueId();
}

ValueId Builder::fold_select(ValueId condition, ValueId a, ValueId b) {
  if (auto known = function_.integer(condition)) return *known != 0 ? a : b;
  if (a == b) return a;
  if (const Instruction* inverse = function_.definition(condition, Op::Not)) return select(inverse->operands[0], b, a);
  if (type(a) != type(condition)) return {};
  if (auto known = function_.integer(b)) return *known != 0 ? either(invert(condition), a) : both(condition, a);
  if (auto known = function_.integer(a)) return *known != 0 ? either(condition, b) : both(invert(condition), b);
  return {};
}

ValueId Builder::fold_lanes(Op op, Type result, ValueSpan operands) {
  ValueId first = operands[0];
  std::optional<Bits> constant = function_.bits(first);
  if (op == Op::Pack) return llvm::all_equal(operands) ? splat(first, result.lanes) : ValueId();
  if (op == Op::Shuffle) {
    if (first == operands[1] && constant) return function_.constant(result, *constant);
    return {};
  }
  if (constant) return function_.constant(result, *constant);
  if (type(first) == result) return first;
  const Instruction* source = function_.definition(first);
  if (op == Op::Splat || !source) return {};
  if (source->op == Op::Splat) return source->operands[0];
  return op == Op::Lane && source->op == Op::Pack ? source->operands[*function_.integer(operands[1])] : ValueId();
}

ValueId Builder::fold_memory(Op op, Type result, ValueSpan operands) {
  const Value& first = function_[operands[0]];
  if (op == Op::Reinterpret) return first.type == result ? operands[0] : ValueId();
  if (op == Op::View) {
    const Instruction* alloc = function_.definition(operands[0], Op::Alloc);
    bool adds_nothing = function_.integer(operands[2]) == -1 || (alloc && alloc->operands[0] == operands[2]);
    return function_.integer(operands[1]) == 0 && adds_nothing ? operands[0] : ValueId();
  }
  if (op != Op::Load || first.kind != Value::Kind::Table || result.is_vector()) return {};
  const Table& contents = module_.tables[first.table()];
  std::optional<int64_t> index = function_.integer(operands[1]);
  return index && *index >= 0 && *index < contents.size() ? function_.constant(result, contents.at(*index)) : ValueId();
}

Range Builder::result_range(Op op, Type result, ValueSpan operands) const {
  Range whole = range_of(result.scalar);
  Range a = range(operands.front());
  Range b = range(operands.back());
  auto fitting = [&](std::optional<Range> found) { return found && whole.contains(*found) ? *found : whole; };
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return fitting(exact_range(op, a, b));
    case Op::Negate: return fitting(exact_range(Op::Subtract, {0, 0}, a));
    case Op::And: return b.low >= 0 ? Range{0, b.high} : whole;
    case Op::ShiftRight:
      return b.low == b.high && b.low >= 0 && b.low < 8 * size_in_bytes(result.scalar)
                 ? Range{a.low >> b.low, a.high >> b.low}
                 : whole;
    case Op::Quotient: return a.low >= 0 && b.low > 0 ? Range{a.low / b.high, a.high / b.low} : whole;
    case Op::Remainder: return b.low > 0 ? Range{a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : whole;
    case Op::Convert: return type(operands[0]).is_float() ? whole : fitting(a);
    case Op::Splat:
    case Op::Lane: return a;
    case Op::Select: {
      a = range(operands[1]);
      const Instruction* test = function_.definition(operands[0], Op::Less);
      if (test && test->operands[0] == operands[1] && test->operands[1] == operands[2])
        return {std::min(a.low, b.low), std::min(a.high, b.high)};
      if (test && test->operands[0] == operands[2] && test->operands[1] == operands[1])
        return {std::max(a.low, b.low), std::max(a.high, b.high)};
      return {std::min(a.low, b.low), std::max(a.high, b.high)};
    }
    default: return whole;
  }
}

}  // namespace scalyc::ir
