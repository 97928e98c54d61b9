#include <array>
#include <cmath>
#include <limits>

#include "checker.h"
#include "modules.h"
#include "numbers.h"

namespace scalyc::check {
namespace {

using syntax::Operator;
using Pair = std::array<Number, 2>;

Pair promoted(Frame& frame, Number a, Number b, bool to_float = false) {
  Pair pair{std::move(a), std::move(b)};
  promote(frame, pair, to_float);
  return pair;
}

Number like(const Number& model, ValueId id, Unit unit) {
  return {id, model.type, std::move(unit), model.is_weak, nullptr, model.is_variable};
}

Number combine(Frame& frame, Op op, const Pair& pair, Unit unit) {
  const auto& [a, b] = pair;
  return like(a, a.is_float() ? frame.builder.apply(op, a.id, b.id) : checked(frame, op, a.id, b.id), std::move(unit));
}

// Whether a remainder that was rounded toward zero has the wrong sign for one rounded down.
ValueId needs_correction(ir::Builder& builder, ValueId remainder, ValueId divisor) {
  ValueId zero = builder.integer(0);
  return builder.select(builder.less(zero, divisor), builder.less(remainder, zero), builder.less(zero, remainder));
}

void require_divisor(Frame& frame, ValueId divisor) {
  frame.require(frame.builder.not_equal(divisor, frame.integer(0)), ErrorKind::ZeroDivision, "Int division by zero");
}

bool is_power_of_two(const Frame& frame, ValueId divisor) {
  return frame.constant(divisor) > 0 && llvm::isPowerOf2_64(*frame.constant(divisor));
}

ValueId modulo(Frame& frame, ValueId a, ValueId b) {
  ir::Builder& builder = frame.builder;
  require_divisor(frame, b);
  if (is_power_of_two(frame, b)) return builder.both(a, builder.add(b, -1));
  // The lowest Int over -1 has no quotient, but its remainder is 0, as it is over 1.
  ValueId divisor = builder.select(builder.equal(b, frame.integer(-1)), frame.integer(1), b);
  ValueId remainder = builder.apply(Op::Remainder, a, divisor);
  return builder.select(needs_correction(builder, remainder, divisor), builder.add(remainder, divisor), remainder);
}

Number divide_down(Frame& frame, Operator op, const Pair& pair, Unit unit) {
  const auto& [a, b] = pair;
  bool is_modulo = op == Operator::Modulo;
  Number result = a.is_float() ? call_maths(frame, is_modulo ? "modulo" : "floor_divide", {a, b})[0]
                               : int_number(is_modulo ? modulo(frame, a.id, b.id) : floor_divide(frame, a.id, b.id));
  result.is_variable = a.is_variable;
  result.unit = is_modulo ? std::move(unit) : Unit();
  return result;
}

Number power_by_squaring(Frame& frame, Number base, uint64_t exponent) {
  Number result = like(base, cast(frame, int_number(frame.integer(1)), base.type), {});
  while (exponent > 0) {
    if (exponent % 2 == 1) result = combine(frame, Op::Multiply, {result, base}, {});
    exponent /= 2;
    if (exponent > 0) base = combine(frame, Op::Multiply, {base, base}, {});
  }
  return result;
}

Unit power_unit(Frame& frame, const Unit& base, std::optional<double> exponent) {
  if (auto fraction = exponent ? units::Rational::from(*exponent) : std::nullopt) return base.pow(*fraction);
  if (frame.units().unify(base, {})) return {};
  frame.fail(ErrorKind::Unit, "the exponent of {} must be {}", units::describe(frame.units().dimension(base)),
             exponent ? "a simple fraction" : "a constant");
}

// What `norm` took the root of, if that is where the number comes from.
ValueId squared_length(Frame& frame, ValueId id) {
  const ir::Instruction* call = frame.function.definition(id, Op::Call);
  if (!call) return {};
  const ir::Function& callee = frame.checker.module[call->callee()];
  return callee.is_primitive && callee.name == "length" ? call->operands[0] : ValueId();
}

Number float_power(Frame& frame, const Pair& pair, std::optional<double> exponent) {
  constexpr double most_multiplications = 16;
  const Number& base = pair[0];
  if (ValueId square = exponent == 2 ? squared_length(frame, base.id) : ValueId()) return like(base, square, {});
  if (exponent == 0.5) return square_root(frame, base);
  if (!exponent || *exponent != std::trunc(*exponent) || std::fabs(*exponent) > most_multiplications)
    return call_maths(frame, "pow", {base, pair[1]})[0];
  Number result = power_by_squaring(frame, base, static_cast<uint64_t>(std::fabs(*exponent)));
  if (*exponent < 0) result.id = frame.builder.apply(Op::Divide, frame.builder.real(1, base.type), result.id);
  return result;
}

Number power(Frame& frame, Operator op, const Number& base, const Number& exponent) {
  require_plain(frame, exponent.unit, "an exponent");
  std::optional<double> known = constant_value(frame, exponent);
  Unit unit = power_unit(frame, base.unit, known);
  bool is_whole = !base.is_float() && !exponent.is_float();
  if (is_whole && exponent.is_variable && known < 0) known.reset();  // a ValueError, if it is ever reached
  if (op == Operator::Caret && is_whole)
    throw ModelError(frame.error(ErrorKind::Type, "'^' between two Ints is ambiguous")
                         .hint("write a ** b for a power, or bit_xor(a, b) for an exclusive or"));
  Pair pair = promoted(frame, base, exponent, known.value_or(0) < 0);
  Number result = pair[0].is_float() ? float_power(frame, pair, known)
                  : known            ? power_by_squaring(frame, pair[0], *frame.constant(pair[1].id))
                                     : std::get<Number>(call_standard(frame, "core", "int_power", {pair[0], pair[1]}));
  result.unit = std::move(unit);
  return result;
}

}  // namespace

ValueId checked(Frame& frame, Op op, ValueId a, ValueId b) {
  ir::Builder& builder = frame.builder;
  if (frame.mode.is_checked()) {
    Op test = op == Op::Add ? Op::AddOverflows : op == Op::Subtract ? Op::SubtractOverflows : Op::MultiplyOverflows;
    frame.require(builder.invert(builder.apply(test, a, b)), ErrorKind::Overflow, "the result does not fit in an Int");
  }
  return builder.apply(op, a, b);
}

ValueId floor_divide(Frame& frame, ValueId a, ValueId b) {
  ir::Builder& builder = frame.builder;
  require_divisor(frame, b);
  frame.require(builder.either(builder.not_equal(b, frame.integer(-1)), builder.not_equal(a, frame.integer(INT64_MIN))),
                ErrorKind::Overflow, "the result does not fit in an Int");
  if (is_power_of_two(frame, b))
    return builder.apply(Op::ShiftRight, a, frame.integer(llvm::Log2_64(*frame.constant(b))));
  ValueId is_above = needs_correction(builder, builder.apply(Op::Remainder, a, b), b);
  return builder.subtract(builder.apply(Op::Quotient, a, b), builder.convert(is_above, Scalar::I64));
}

Number arithmetic(Frame& frame, Operator op, const Number& a, const Number& b) {
  switch (op) {
    case Operator::Add:
      return combine(frame, Op::Add, promoted(frame, a, b), common_unit(frame, a, b, "add {} and {}"));
    case Operator::Subtract:
      return combine(frame, Op::Subtract, promoted(frame, a, b), common_unit(frame, a, b, "subtract {1} from {0}"));
    case Operator::Multiply: return combine(frame, Op::Multiply, promoted(frame, a, b), a.unit * b.unit);
    case Operator::Divide: return combine(frame, Op::Divide, promoted(frame, a, b, true), a.unit / b.unit);
    case Operator::FloorDivide:
    case Operator::Modulo:
      return divide_down(frame, op, promoted(frame, a, b),
                         common_unit(frame, a, b, "divide {} by {} with a remainder"));
    case Operator::Power:
    case Operator::Caret: return power(frame, op, a, b);
    default: return compare(frame, op, a, b);
  }
}

Number compare(Frame& frame, Operator op, const Number& a, const Number& b) {
  if (op == Operator::Approx) return is_close(frame, a, b, weak_number(frame, 1e-6), weak_number(frame, 0));
  common_unit(frame, a, b, "compare {} with {}");
  auto [x, y] = promoted(frame, a, b);
  ir::Builder& builder = frame.builder;
  switch (op) {
    case Operator::Equal: return bool_number(builder.equal(x.id, y.id));
    case Operator::NotEqual: return bool_number(builder.not_equal(x.id, y.id));
    case Operator::Less: return bool_number(builder.less(x.id, y.id));
    case Operator::LessEqual: return bool_number(builder.less_equal(x.id, y.id));
    case Operator::Greater: return bool_number(builder.less(y.id, x.id));
    case Operator::GreaterEqual: return bool_number(builder.less_equal(y.id, x.id));
    default: throw CompilerBug("not an operator on two numbers");
  }
}

Number is_close(Frame& frame, const Number& a, const Number& b, const Number& relative, const Number& tolerance) {
  Number quantity{frame.placeholder(Scalar::F64), Scalar::F64, common_unit(frame, a, b, "compare {} with {}")};
  common_unit(frame, quantity, tolerance, "compare {} to within {}");
  require_plain(frame, relative.unit, "a relative tolerance");
  Numbers all{a, b, relative, tolerance};
  promote(frame, all, true);
  ir::Builder& builder = frame.builder;
  ValueId gap = builder.apply(Op::Abs, builder.subtract(all[0].id, all[1].id));
  ValueId size = builder.max(builder.apply(Op::Abs, all[0].id), builder.apply(Op::Abs, all[1].id));
  ValueId is_near = builder.less_equal(gap, builder.max(builder.multiply(all[2].id, size), all[3].id));
  ValueId is_finite = builder.less(size, builder.real(std::numeric_limits<double>::infinity(), all[0].type));
  return bool_number(builder.either(builder.equal(all[0].id, all[1].id), builder.both(is_near, is_finite)));
}

Number negate(Frame& frame, Number number) {
  std::shared_ptr<const Display> display = number.display;
  promote(frame, number);
  number.id = number.is_float() ? frame.builder.apply(Op::Negate, number.id)
                                : checked(frame, Op::Subtract, frame.builder.zero(number.type), number.id);
  number.display = std::move(display);
  return number;
}

Number absolute(Frame& frame, Number number) {
  promote(frame, number);
  ir::Builder& builder = frame.builder;
  number.id = number.is_float() ? builder.apply(Op::Abs, number.id) : builder.max(number.id, negate(frame, number).id);
  return number;
}

Number square_root(Frame& frame, Number number) {
  promote(frame, number, true);
  return like(number, frame.builder.apply(Op::Sqrt, number.id), number.unit.pow(units::Rational(1, 2)));
}

Number select(Frame& frame, ValueId condition, const Number& a, const Number& b, std::string_view action) {
  Unit unit = common_unit(frame, a, b, action);
  if (a.type == Scalar::Bool && b.type == Scalar::Bool) return bool_number(frame.builder.select(condition, a.id, b.id));
  auto [x, y] = promoted(frame, a, b);
  if (!frame.constant(condition)) {
    x = strong(frame, x);
    y = strong(frame, y);
  }
  return like(x, frame.builder.select(condition, x.id, y.id), std::move(unit));
}

}  // namespace scalyc::check
