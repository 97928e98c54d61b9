#include "numbers.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

#include "scalyc/ir/affine.h"

namespace scalyc::check {
namespace {

ValueId truncate(Frame& frame, const Number& number) {
  ir::Builder& builder = frame.builder;
  ValueId x = number.id;
  frame.require(builder.equal(x, x), ErrorKind::Value, "nan has no integer value");
  ValueId fits = builder.both(builder.less_equal(builder.real(-0x1p63, number.type), x),
                              builder.less(x, builder.real(0x1p63, number.type)));
  frame.require(fits, ErrorKind::Overflow, "the number is too large for an Int");
  return builder.convert(x, Scalar::I64);
}

}  // namespace

Number int_number(ValueId id) { return {id, Scalar::I64}; }

Number bool_number(ValueId id) { return {id, Scalar::Bool}; }

Number weak_number(Frame& frame, double value, Unit unit) {
  return {frame.builder.real(value, Scalar::F64), Scalar::F64, std::move(unit), true};
}

std::optional<double> constant_value(const Frame& frame, const Number& number) {
  if (auto whole = frame.constant(number.id)) return static_cast<double>(*whole);
  return frame.function.real(number.id);
}

bool fits_any_unit(const Frame& frame, const Number& number) {
  if (number.is_variable || number.type == Scalar::Bool) return false;
  std::optional<double> value = constant_value(frame, number);
  return value && (*value == 0 || !std::isfinite(*value)) && number.unit.is_plain();
}

Scalar wider(Scalar a, Scalar b) {
  if (a == b) return a;
  if (a == Scalar::F64 || b == Scalar::F64) return Scalar::F64;
  return a == Scalar::F32 || b == Scalar::F32 ? Scalar::F32 : Scalar::I64;
}

Number convert(Frame& frame, Number number, Scalar type) {
  ValueId id = number.type == type ? number.id : frame.builder.convert(number.id, type);
  return {.id = id, .type = type, .unit = std::move(number.unit), .is_variable = number.is_variable};
}

Number strong(Frame& frame, Number number) {
  if (number.is_weak) return convert(frame, std::move(number), frame.float_type());
  return number;
}

void promote(Frame& frame, llvm::MutableArrayRef<Number> numbers, bool to_float) {
  std::optional<Scalar> width;
  bool all_constant = true;
  bool is_variable = false;
  bool has_long = false;
  bool has_short = false;
  for (const Number& number : numbers) {
    bool is_constant = frame.function.bits(number.id).has_value();
    if (number.is_float() && !number.is_weak) width = wider(width.value_or(Scalar::F32), number.type);
    to_float |= number.is_float();
    all_constant &= is_constant;
    is_variable |= number.is_variable;
    has_long |= number.type == Scalar::I64 && !is_constant;
    has_short |= number.type == Scalar::I32;
  }
  bool is_weak = to_float && !width && all_constant && !is_variable;
  Scalar type = has_short && !has_long ? Scalar::I32 : Scalar::I64;
  if (to_float) type = is_weak ? Scalar::F64 : width.value_or(frame.float_type());
  for (Number& number : numbers) {
    if (number.type != type) number.id = frame.builder.convert(number.id, type);
    number.type = type;
    number.is_weak = is_weak;
    number.display = nullptr;
    number.is_variable = is_variable;
  }
}

ValueId cast(Frame& frame, const Number& number, Scalar element) {
  ir::Builder& builder = frame.builder;
  if (number.type == element) return number.id;
  if (element == Scalar::Bool) return builder.not_equal(number.id, builder.zero(number.type));
  if (ir::is_float(element)) return builder.convert(number.id, element);
  ValueId whole = number.is_float() ? truncate(frame, number) : builder.convert(number.id, Scalar::I64);
  ir::Range range = ir::range_of(element);
  if (frame.mode.is_checked())
    frame.require(builder.both(builder.less_equal(frame.integer(range.low), whole),
                               builder.less_equal(whole, frame.integer(range.high))),
                  ErrorKind::Overflow, fmt::format("the number does not fit in {}", name_of(element)));
  return builder.convert(whole, element);
}

Unit common_unit(Frame& frame, const Number& a, const Number& b, std::string_view action) {
  if (fits_any_unit(frame, a)) return b.unit;
  if (fits_any_unit(frame, b) || frame.units().unify(a.unit, b.unit)) return a.unit;
  units::Dimension left = frame.units().dimension(a.unit);
  units::Dimension right = frame.units().dimension(b.unit);
  std::string hint = fmt::format("the right side lacks a factor of {}", units::describe(left / right));
  // The factor reads best by the name of its dimension, if only its inverse has one.
  if (units::describe(left / right).starts_with('[') && !units::describe(right / left).starts_with('['))
    hint = fmt::format("the left side lacks a factor of {}", units::describe(right / left));
  throw ModelError(frame
                       .error(ErrorKind::Unit, "cannot {}",
                              fmt::format(fmt::runtime(action), units::describe(left), units::describe(right)))
                       .hint(hint));
}

void require_plain(Frame& frame, const Unit& unit, std::string_view user) {
  if (frame.units().unify(unit, {})) return;
  units::Dimension dimension = frame.units().dimension(unit);
  throw ModelError(frame.error(ErrorKind::Unit, "{} needs a plain number, not {}", user, units::describe(dimension))
                       .hint(fmt::format("divide by a unit first, as in x / 1[{}]", units::si_unit(dimension))));
}

void fail_expected(Frame& frame, const Operand& operand, std::string_view role, std::string_view wanted) {
  std::string hint;
  const auto* number = operand.value.as<Number>();
  const auto* tensor = operand.value.as<Tensor>();
  if (wanted == "an Int" && number && number->is_float()) hint = "`//` divides Ints, and int(x) converts a Float";
  if (wanted == "a Bool" && number) hint = "compare it, as in x != 0";
  if (wanted == "a Bool" && tensor && tensor->element == Scalar::Bool) hint = "reduce it with any(...) or all(...)";
  throw ModelError(error(ErrorKind::Type, operand.span,
                         fmt::format("{} must be {}, not {}", role, wanted, describe(frame, operand.value)))
                       .hint(hint));
}

const Number& expect_number(Frame& frame, const Operand& operand, std::string_view role) {
  const auto* number = operand.value.as<Number>();
  if (!number) fail_expected(frame, operand, role, "a number");
  return *number;
}

ValueId expect_int(Frame& frame, const Operand& operand, std::string_view role) {
  const auto* number = operand.value.as<Number>();
  if (!number || !ir::is_integer(number->type)) fail_expected(frame, operand, role, "an Int");
  return frame.builder.convert(number->id, Scalar::I64);
}

int64_t expect_constant_int(Frame& frame, const Operand& operand, std::string_view role) {
  std::optional<int64_t> value = frame.constant(expect_int(frame, operand, role));
  if (!value)
    throw ModelError(error(ErrorKind::Type, operand.span, fmt::format("{} must be known at compile time", role)));
  return *value;
}

ValueId expect_bool(Frame& frame, const Operand& operand, std::string_view role) {
  const auto* number = operand.value.as<Number>();
  if (!number || number->type != Scalar::Bool) fail_expected(frame, operand, role, "a Bool");
  return number->id;
}

const std::string& expect_string(Frame& frame, const Operand& operand, std::string_view role) {
  const auto* text = operand.value.as<std::string>();
  if (!text) fail_expected(frame, operand, role, "a string");
  return *text;
}

}  // namespace scalyc::check
