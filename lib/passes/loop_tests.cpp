#include "loop_tests.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::passes {

using namespace ir;
using namespace analysis;

ValueId LoopTests::apply(Op op, ValueId a, ValueId b, ValueId& is_exact) {
  if (builder_.function().integer(a) != (op == Op::Add ? 0 : 1)) {
    ValueId overflows = builder_.apply(op == Op::Add ? Op::AddOverflows : Op::MultiplyOverflows, a, b);
    is_exact = builder_.both(is_exact, builder_.invert(overflows));
  }
  return builder_.apply(op, a, b);
}

ValueId LoopTests::evaluate(const Polynomial& polynomial, ValueId& is_exact) {
  ValueId total = builder_.integer(0);
  for (const auto& [monomial, coefficient] : llvm::reverse(polynomial.terms())) {
    ValueId term = builder_.integer(1);
    for (ValueId factor : monomial) term = apply(Op::Multiply, term, map_(factor), is_exact);
    total = apply(Op::Add, total, apply(Op::Multiply, builder_.integer(coefficient), term, is_exact), is_exact);
  }
  return total;
}

ValueId LoopTests::holds(const Premises& premises) {
  ValueId all = builder_.boolean(premises.is_possible());
  for (const Polynomial& premise : premises.is_possible() ? premises.open() : llvm::ArrayRef<Polynomial>()) {
    int64_t constant = std::max(premise.constant_term(), -INT64_MAX);
    ValueId rest = evaluate(premise - constant, all);
    all = builder_.both(all, builder_.less_equal(builder_.integer(-constant), rest));
  }
  return all;
}

// Its first element, and the one after its last.
std::pair<ValueId, ValueId> LoopTests::run_of(const Footprint& footprint, ValueId& is_exact) {
  ValueId first = evaluate(footprint.lowest[0], is_exact);
  ValueId end = evaluate(footprint.highest[0] + 1, is_exact);
  for (const Polynomial& bound : llvm::drop_begin(footprint.lowest))
    first = builder_.min(first, evaluate(bound, is_exact));
  for (const Polynomial& bound : llvm::drop_begin(footprint.highest))
    end = builder_.max(end, evaluate(bound + 1, is_exact));
  return {first, end};
}

ValueId LoopTests::are_apart(const std::array<Footprint, 2>& footprints) {
  ValueId is_valid = builder_.boolean(true);
  auto [a, a_end] = run_of(footprints[0], is_valid);
  auto [b, b_end] = run_of(footprints[1], is_valid);
  if (footprints[0].buffer == footprints[1].buffer)
    return builder_.both(is_valid, builder_.either(builder_.less_equal(a_end, b), builder_.less_equal(b_end, a)));
  // Addresses are formed only for runs that some memory could hold.
  constexpr int64_t largest_index = int64_t{1} << 40;
  for (auto [first, end] : {std::pair(a, a_end), std::pair(b, b_end)})
    for (ValueId fits : {builder_.less(builder_.integer(-largest_index), first), builder_.less(first, end),
                         builder_.less(end, builder_.integer(largest_index))})
      is_valid = builder_.both(is_valid, fits);
  Values runs;
  for (auto [buffer, first, end] : {std::tuple(footprints[0].buffer, a, a_end), {footprints[1].buffer, b, b_end}})
    runs.append({builder_.view(map_(buffer), builder_.select(is_valid, first, builder_.integer(0))),
                 builder_.select(is_valid, builder_.subtract(end, first), builder_.integer(1))});
  return builder_.both(is_valid, builder_.invert(builder_.emit(Op::Overlaps, Scalar::Bool, runs)));
}

ValueId LoopTests::holds(const Independence& independence) {
  ValueId all = builder_.boolean(independence.is_possible);
  if (!independence.is_possible) return all;
  for (const Separation& part : independence.parts) {
    ValueId is_apart = holds(part.by_footprint);
    if (part.by_footprint.is_possible()) is_apart = builder_.both(is_apart, are_apart(part.footprints));
    for (const Premises& way : part.by_index) is_apart = builder_.either(is_apart, holds(way));
    all = builder_.both(all, is_apart);
  }
  return all;
}

}  // namespace scalyc::passes
