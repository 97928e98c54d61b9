// Unit literals, `as` and `magnitude`.
#include <cmath>

#include "expressions.h"
#include "operators.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

void require_convertible(Frame& frame, const Operand& quantity, const Display& unit) {
  if (!quantity.value.is_numeric()) fail_expected(frame, quantity, "what has a unit", "a number or a tensor");
  const auto* number = quantity.value.as<Number>();
  if (!(number && fits_any_unit(frame, *number)) && !frame.units().unify(*quantity.value.unit(), {unit.unit.dimension}))
    throw ModelError(frame
                         .error(ErrorKind::Unit, "cannot show {} in [{}], which is {}",
                                units::describe(frame.units().dimension(*quantity.value.unit())), unit.text,
                                units::describe(unit.unit.dimension))
                         .label(quantity.span));
  require_rotation(frame, quantity.value, unit.unit.rotation, fmt::format("[{}]", unit.text));
}

Value with_unit(Value value, const Unit& unit, const std::shared_ptr<const Display>& display) {
  auto set = [&](auto& quantity) {
    quantity.unit = unit;
    quantity.display = display;
  };
  if (auto* number = std::get_if<Number>(&value))
    set(*number);
  else
    set(std::get<Tensor>(value));
  return value;
}

}  // namespace

std::shared_ptr<const Display> display_of(const Value& quantity) {
  if (const auto* number = quantity.as<Number>()) return number->display;
  return quantity.as<Tensor>() ? quantity.as<Tensor>()->display : nullptr;
}

void require_rotation(Frame& frame, const Value& quantity, units::Rotation wanted, std::string_view target) {
  std::shared_ptr<const Display> display = display_of(quantity);
  units::Rotation given = display ? display->unit.rotation : units::Rotation::None;
  if (given == wanted || given == units::Rotation::None || wanted == units::Rotation::None) return;
  throw ModelError(
      frame.error(ErrorKind::Unit, "[{}] is not {}: one counts cycles and the other radians", display->text, target)
          .hint(given == units::Rotation::Cycles ? "multiply by 2 * pi" : "divide by 2 * pi"));
}

Value unit_literal(Frame& frame, double magnitude, const syntax::Unit& unit) {
  auto display = std::make_shared<const Display>(read_unit(unit));
  return with_unit(weak_number(frame, display->unit.to_si(magnitude)), {display->unit.dimension}, display);
}

Value evaluate_conversion(Frame& frame, const syntax::Conversion& conversion) {
  Operand quantity = operand(frame, *conversion.value);
  auto display = std::make_shared<const Display>(read_unit(conversion.unit));
  frame.at(conversion.unit.written.span);
  require_convertible(frame, quantity, *display);
  if (!ir::is_float(form_of(frame, quantity.value).element))
    quantity.value = binary(frame, syntax::Operator::Multiply, quantity, {weak_number(frame, 1), quantity.span});
  return with_unit(quantity.value, {display->unit.dimension}, display);
}

Value magnitude(Frame& frame, const Operand& quantity, const Display* unit) {
  if (!quantity.value.is_numeric()) fail_expected(frame, quantity, "what has a magnitude", "a number or a tensor");
  Operand si{with_unit(quantity.value, {}, nullptr), quantity.span};
  if (!unit) return si.value;
  require_convertible(frame, quantity, *unit);
  // Whichever of the scale and its inverse is a whole number is exact.
  double per_si_unit = unit->unit.pow(units::Rational(-1)).to_si(1);
  if (per_si_unit == std::round(per_si_unit))
    return binary(frame, syntax::Operator::Multiply, si, {weak_number(frame, per_si_unit), si.span});
  return binary(frame, syntax::Operator::Divide, si, {weak_number(frame, unit->unit.to_si(1)), si.span});
}

}  // namespace scalyc::check
