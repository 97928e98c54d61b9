#include "scalyc/ir/affine.h"

#include <algorithm>

namespace scalyc::ir {
namespace {

// How many instructions one query may look through, which keeps long chains linear in all.
constexpr int search_budget = 24;

int64_t multiply_add(int64_t a, int64_t b, int64_t c) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b) + static_cast<uint64_t>(c));
}

struct Decomposer {
  const Function& function;
  bool exact;
  int budget = search_budget;
  Affine form;

  bool is_transparent(const Instruction& step) const {
    if (step.op != Op::Add && step.op != Op::Subtract && step.op != Op::Multiply) return false;
    if (step.op == Op::Multiply && !function.integer(step.operands[1])) return false;
    return !exact || exact_range(step.op, function[step.operands[0]].range, function[step.operands[1]].range);
  }

  void add(ValueId value, int64_t factor) {
    const Instruction* step = function.definition(value);
    if (auto constant = function.integer(value)) {
      form.constant = multiply_add(*constant, factor, form.constant);
    } else if (!step || budget-- <= 0 || !is_transparent(*step)) {
      form.add({.terms = {{value, 1}}}, factor);
    } else if (step->op == Op::Multiply) {
      add(step->operands[0], multiply_add(factor, *function.integer(step->operands[1]), 0));
    } else {
      add(step->operands[0], factor);
      add(step->operands[1], multiply_add(factor, step->op == Op::Add ? 1 : -1, 0));
    }
  }
};

Affine decompose(const Function& function, ValueId value, bool exact) {
  Decomposer decomposer{function, exact};
  decomposer.add(value, 1);
  return decomposer.form;
}

}  // namespace

int64_t Affine::coefficient(ValueId value) const {
  const auto* term = std::ranges::find(terms, value, &Term::value);
  return term == terms.end() ? 0 : term->coefficient;
}

void Affine::add(const Affine& other, int64_t factor) {
  constant = multiply_add(other.constant, factor, constant);
  for (const Term& term : other.terms) {
    auto* place = std::ranges::lower_bound(terms, term.value, {}, &Term::value);
    if (place == terms.end() || place->value != term.value) place = terms.insert(place, {term.value, 0});
    place->coefficient = multiply_add(term.coefficient, factor, place->coefficient);
    if (place->coefficient == 0) terms.erase(place);
  }
}

Affine affine_form(const Function& function, ValueId value) { return decompose(function, value, false); }

Affine exact_affine_form(const Function& function, ValueId value) { return decompose(function, value, true); }

std::optional<Range> exact_range(Op op, Range a, Range b) {
  Range result{INT64_MAX, INT64_MIN};
  for (int64_t x : {a.low, a.high})
    for (int64_t y : {b.low, b.high}) {
      int64_t corner = 0;
      bool wraps = op == Op::Add        ? __builtin_add_overflow(x, y, &corner)
                   : op == Op::Subtract ? __builtin_sub_overflow(x, y, &corner)
                                        : __builtin_mul_overflow(x, y, &corner);
      if (wraps) return std::nullopt;
      result = {std::min(result.low, corner), std::max(result.high, corner)};
    }
  return result;
}

Range range_of(Scalar scalar) {
  if (scalar == Scalar::Bool) return {0, 1};
  if (!is_integer(scalar) || scalar == Scalar::I64) return {};
  int64_t count = int64_t{1} << (8 * size_in_bytes(scalar));
  return is_signed(scalar) ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

}  // namespace scalyc::ir
