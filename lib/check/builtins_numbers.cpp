// Built-ins that work number by number.
#include <limits>

#include "builtins.h"
#include "expressions.h"
#include "operators.h"
#include "reductions.h"

namespace scalyc::check {
namespace {

using syntax::Operator;
using Function = Number (*)(Frame&, std::string_view name, Numbers);

template <Function function>
Value mapped(Frame& frame, const BuiltinCall& call) {
  return map_arguments(frame, call, [&frame, name = call.name](const Numbers& x) { return function(frame, name, x); });
}

Number plain_maths(Frame& frame, std::string_view name, Numbers x) {
  require_plain(frame, x[0].unit, name);
  if (name == "sin" || name == "cos") return call_maths(frame, "sincos", x)[name == "sin" ? 0 : 1];
  return call_maths(frame, name, x)[0];
}

Number cube_root(Frame& frame, std::string_view name, Numbers x) {
  Number root = call_maths(frame, name, x)[0];
  root.unit = x[0].unit.pow(units::Rational(1, 3));
  return root;
}

Number two_lengths(Frame& frame, std::string_view name, Numbers x) {
  Unit unit = common_unit(frame, x[0], x[1], fmt::format("take {} of {{}} and {{}}", name));
  Number result = call_maths(frame, name, x)[0];
  if (name == "hypot") result.unit = unit;
  return result;
}

Number extreme(Frame& frame, std::string_view name, Numbers x) {
  ValueId is_better = compare(frame, name == "min" ? Operator::Less : Operator::Greater, x[1], x[0]).id;
  return select(frame, is_better, x[1], x[0], "compare {} with {}");
}

Number clip(Frame& frame, std::string_view /*name*/, Numbers x) {
  return extreme(frame, "min", {extreme(frame, "max", {x[0], x[1]}), x[2]});
}

Number where(Frame& frame, std::string_view /*name*/, Numbers x) {
  return select(frame, expect_bool(frame, {x[0], frame.span}, "the condition of where"), x[1], x[2],
                "choose between {} and {}");
}

Number relu(Frame& frame, std::string_view /*name*/, Numbers x) {
  Number zero = int_number(frame.integer(0));
  return select(frame, compare(frame, Operator::LessEqual, x[0], zero).id, zero, x[0], "");
}

Number sign(Frame& frame, std::string_view /*name*/, Numbers x) {
  promote(frame, x);
  ir::Builder& builder = frame.builder;
  Number result{x[0].id, x[0].type, {}, x[0].is_weak};
  auto constant = [&](int64_t value) { return builder.convert(frame.integer(value), result.type); };
  // Adding zero keeps a nan, and turns -0.0 into 0.0.
  ValueId neither = result.is_float() ? builder.add(builder.apply(Op::Detach, result.id), constant(0)) : constant(0);
  result.id = builder.select(builder.less(constant(0), result.id), constant(1),
                             builder.select(builder.less(result.id, constant(0)), constant(-1), neither));
  return result;
}

Number classify(Frame& frame, std::string_view name, Numbers x) {
  ir::Builder& builder = frame.builder;
  if (!x[0].is_float()) return bool_number(builder.boolean(name == "isfinite"));
  if (name == "isnan") return bool_number(builder.not_equal(x[0].id, x[0].id));
  return bool_number(
      builder.less(builder.apply(Op::Abs, x[0].id), builder.real(std::numeric_limits<double>::infinity(), x[0].type)));
}

Number round_to_float(Frame& frame, std::string_view name, Numbers x) {
  require_plain(frame, x[0].unit, name);
  if (x[0].is_float()) return call_maths(frame, name == "round" ? "round_even" : name, x)[0];
  promote(frame, x);
  return x[0];
}

Value round_number(Frame& frame, const BuiltinCall& call) {
  Value rounded = mapped<round_to_float>(frame, call);
  return rounded.as<Number>() ? int_number(cast(frame, *rounded.as<Number>(), Scalar::I64)) : rounded;
}

Number to_type(Frame& frame, std::string_view name, Numbers x) {
  Scalar type = name == "float" ? frame.float_type() : name == "int" ? Scalar::I64 : *ir::find_scalar(name);
  if (!ir::is_float(type)) require_plain(frame, x[0].unit, name);
  if (name == "float" && x[0].is_weak) return {x[0].id, x[0].type, x[0].unit, true};
  return {cast(frame, x[0], type), type, ir::is_float(type) ? x[0].unit : Unit()};
}

Number stop_gradient(Frame& frame, std::string_view /*name*/, Numbers x) {
  if (x[0].is_float()) x[0].id = frame.builder.apply(Op::Detach, x[0].id);
  return x[0];
}

Value min_or_max(Frame& frame, const BuiltinCall& call) {
  if (call.rest.size() == 1) {
    const Tensor& tensor = expect_tensor(frame, call.rest[0], fmt::format("the only argument of {}", call.name));
    return reduce(frame, call.name == "min" ? Reduction::Min : Reduction::Max, tensor,
                  read_axis(frame, call.named("axis"), tensor));
  }
  if (call.rest.empty() || call.has("axis"))
    frame.fail(ErrorKind::Type, "{} takes one tensor and maybe an axis, or several values", call.name);
  Operand best = call.rest[0];
  for (const Operand& next : llvm::drop_begin(call.rest))
    best.value = mapped<extreme>(frame, {.name = call.name, .slots = {best, next}});
  return best.value;
}

Value approx(Frame& frame, const BuiltinCall& call) {
  BuiltinCall whole = call;
  if (!whole.slots[2]) whole.slots[2] = {weak_number(frame, 1e-6), frame.span};
  if (!whole.slots[3]) whole.slots[3] = {weak_number(frame, 0), frame.span};
  Value close =
      map_arguments(frame, whole, [&frame](const Numbers& x) { return is_close(frame, x[0], x[1], x[2], x[3]); });
  return close.as<Tensor>() ? reduce(frame, Reduction::All, *close.as<Tensor>()) : close;
}

Value magnitude_in(Frame& frame, const BuiltinCall& call) {
  if (!call.has("unit")) {
    Value plain = magnitude(frame, call[0], display_of(call[0].value).get());
    return elementwise(frame, plain, [](const Numbers& x) { return x[0]; });  // never a view
  }
  if (!call[1].value.as<Display>())
    fail_expected(frame, call[1], "the second argument of magnitude", "a unit in brackets");
  return magnitude(frame, call[0], call[1].value.as<Display>());
}

Value celsius(Frame& frame, const BuiltinCall& call) {
  Unit kelvin{*units::find_dimension("Temperature")};
  if (call.name == "to_celsius")
    return magnitude(
        frame,
        {binary(frame, Operator::Subtract, call[0], {weak_number(frame, 273.15, kelvin), frame.span}), frame.span},
        nullptr);
  Value plain = binary(frame, Operator::Add, call[0], {weak_number(frame, 273.15), frame.span});
  return binary(frame, Operator::Multiply, {plain, frame.span}, {weak_number(frame, 1, kelvin), frame.span});
}

constexpr auto maths = mapped<plain_maths>;

constexpr auto builtins = std::to_array<Builtin>({
    {"sqrt", "x", mapped<[](Frame& frame, std::string_view, Numbers x) { return square_root(frame, x[0]); }>},
    {"abs", "x", mapped<[](Frame& frame, std::string_view, Numbers x) { return absolute(frame, x[0]); }>},
    {"pow", "x y",
     [](Frame& frame, const BuiltinCall& call) { return binary(frame, Operator::Power, call[0], call[1]); }},
    {"cbrt", "x", mapped<cube_root>},
    {"exp", "x", maths},
    {"expm1", "x", maths},
    {"log", "x", maths},
    {"log1p", "x", maths},
    {"log10", "x", maths},
    {"log2", "x", maths},
    {"sin", "x", maths},
    {"cos", "x", maths},
    {"tan", "x", maths},
    {"asin", "x", maths},
    {"acos", "x", maths},
    {"atan", "x", maths},
    {"sinh", "x", maths},
    {"cosh", "x", maths},
    {"tanh", "x", maths},
    {"erf", "x", maths},
    {"sinc", "x", maths},
    {"sigmoid", "x", maths},
    {"atan2", "y x", mapped<two_lengths>},
    {"hypot", "x y", mapped<two_lengths>},
    {"sign", "x", mapped<sign>},
    {"relu", "x", mapped<relu>},
    {"floor", "x", round_number},
    {"ceil", "x", round_number},
    {"round", "x", round_number},
    {"min", "* axis?", min_or_max},
    {"max", "* axis?", min_or_max},
    {"clip", "x lo hi", mapped<clip>},
    {"where", "condition a b", mapped<where>},
    {"isnan", "x", mapped<classify>},
    {"isfinite", "x", mapped<classify>},
    {"float", "x", mapped<to_type>},
    {"int", "x", mapped<to_type>},
    {"bool", "x", mapped<to_type>},
    {"f32", "x", mapped<to_type>},
    {"f64", "x", mapped<to_type>},
    {"stop_gradient", "x", mapped<stop_gradient>},
    {"approx", "a b rel? atol?", approx},
    {"magnitude", "quantity unit?", magnitude_in},
    {"from_celsius", "degrees", celsius},
    {"to_celsius", "temperature", celsius},
});

}  // namespace

llvm::ArrayRef<Builtin> number_builtins() { return builtins; }

}  // namespace scalyc::check
