// Expressions that evaluate only some of their parts.
#include <array>

#include "expressions.h"
#include "tensors.h"

namespace scalyc::check {

Value evaluate_conditional(Frame& frame, const syntax::Conditional& conditional) {
  Span whole = frame.span;
  ValueId condition = expect_bool(frame, operand(frame, *conditional.condition), "a condition");
  std::array<const syntax::Expr*, 2> arms{conditional.if_true, conditional.if_false};
  if (auto known = frame.constant(condition)) {
    Form other;
    frame.check_dead([&] { other = form_of(frame, evaluate(frame, *arms[*known])); });
    Value value = without_display(evaluate(frame, *arms[1 - *known]));
    if (!value.as<Number>()) return value;
    Form form = widen(form_of(frame, value), other);
    return instantiate(frame, form, leaves_of(frame, value, form));
  }

  ir::Builder& builder = frame.builder;
  std::array<ir::RegionId, 2> regions{builder.new_region(), builder.new_region()};
  std::array<std::optional<Value>, 2> values;
  std::optional<Form> form;
  for (size_t arm : {0, 1}) {
    try {
      builder.build_in(regions[arm], [&] { values[arm] = stored(frame, evaluate(frame, *arms[arm])); });
    } catch (const Abandon&) {
      // The arm that does not recurse tells the next pass what a recursive call gives.
      if (!frame.awaits_recursion || (arm == 1 && !form)) throw;
      continue;
    }
    frame.at(whole);
    Form own = form_of(frame, *values[arm]);
    try {
      form = join(frame, form.value_or(own), own, "the two sides of a conditional");
    } catch (ModelError& mistake) {
      for (const syntax::Expr* side : arms) mistake.diagnostic.labels.push_back({side->span});
      throw;
    }
  }
  if (!values[0] || !values[1]) return values[0] ? *values[0] : *values[1];
  for (size_t arm : {0, 1})
    builder.build_in(regions[arm],
                     [&] { frame.function.regions[regions[arm]].results = leaves_of(frame, *values[arm], *form); });
  return instantiate(frame, *form, builder.branch(condition, regions[0], regions[1]));
}

ValueId short_circuit(Frame& frame, syntax::Operator op, ValueId a, llvm::function_ref<ValueId()> later) {
  ir::Builder& builder = frame.builder;
  bool is_and = op == syntax::Operator::And;
  ValueId goes_on = is_and ? a : builder.invert(a);
  if (frame.constant(goes_on) == 0) {
    frame.check_dead([&] { later(); });
    return a;
  }
  auto rest = [&] {
    try {
      return Values{later()};
    } catch (const Abandon&) {
      if (!frame.awaits_recursion) throw;
      return Values{frame.placeholder(Scalar::Bool)};
    }
  };
  return builder.branch(goes_on, rest, [&] { return Values{builder.boolean(!is_and)}; })[0];
}

}  // namespace scalyc::check
