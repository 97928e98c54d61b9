// A derivative is checked along random directions, which takes a few calls however many entries it has. Halving the
// direction then finds the entry.
#include "derivative_audit.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <random>

#include "derivatives.h"
#include "differentiate.h"
#include "operators.h"
#include "parts.h"
#include "reductions.h"
#include "scalyc/interp/interpret.h"
#include "sparse_matrices.h"
#include "types.h"

namespace scalyc::check {
namespace {

using Kind = Derivative::Kind;
using Vector = std::vector<double>;
using syntax::Operator;

constexpr int64_t sample_size = 3;

// IR for (point, direction, step), which gives a function's values a step along the direction, and the slopes that
// its derivative gives at the point. Both are vectors of f64.
class Probe {
 public:
  Probe(Frame& frame, const Derivative& derivative, size_t position)
      : frame_(frame), derivative_(derivative), position_(position) {
    ValueId point = frame.builder.parameter(ir::Type::buffer(Scalar::F64));
    ValueId direction = frame.builder.parameter(ir::Type::buffer(Scalar::F64));
    Number step{frame.builder.parameter(Scalar::F64), Scalar::F64};
    std::vector<Value> arguments = sample_arguments(point);
    Value variable = arguments[position];
    Tensor along{Scalar::F64, {}, as_vector(variable).sizes, direction};
    columns = *frame.constant(along.sizes[0]);
    Tensor slopes = slopes_along(along, arguments);
    Value moved = apply(Operator::Add, as_vector(variable), apply(Operator::Multiply, step, along));
    int64_t used = 0;
    arguments[position] = filled_from(stored(frame, *moved.as<Tensor>()).buffer, used, variable);
    Tensor values = values_at(arguments);
    finish_function(frame, {values.buffer, slopes.buffer, values.sizes[0]});
    function = frame.checker.module.functions.add(frame.function);
  }

  ir::FunctionId function;
  int64_t point_size = 0;
  int64_t columns = 0;
  bool has_f32 = false;

 private:
  Value apply(Operator op, const Value& a, const Value& b) {
    return binary(frame_, op, {a, frame_.span}, {b, frame_.span});
  }

  // Its floats are the next numbers of the buffer.
  Value filled_from(ValueId buffer, int64_t& used, const Value& like) {
    return map_parts(like, [&](const Value& part) {
      if (!ir::is_float(element_of(part))) return part;
      Tensor numbers{Scalar::F64, *part.unit(), sizes_of(part), frame_.builder.view(buffer, frame_.integer(used))};
      used += flat_size(frame_, form_of(frame_, part));
      return with_element(frame_, part.as<Tensor>() ? Value(numbers) : number_at(frame_, numbers, {}),
                          element_of(part));
    });
  }

  Tensor as_vector(const Value& value) {
    std::vector<Operand> floats{{allocate(frame_, Scalar::F64, {}, {frame_.integer(0)}), frame_.span}};
    for (const Value& part : parts_of(value.as<Sparse>() ? to_dense(frame_, *value.as<Sparse>()) : value)) {
      has_f32 |= element_of(part) == Scalar::F32;
      if (ir::is_float(element_of(part)))
        floats.push_back(
            {with_unit(part.as<Tensor>() ? flattened(frame_, *part.as<Tensor>()) : part, {}), frame_.span});
    }
    return concat(frame_, floats, 0);
  }

  std::vector<Value> sample_arguments(ValueId point) {
    const Closure& closure = *closure_of(*derivative_.function);
    Nested scope(frame_, closure.scope);
    for (const syntax::Name& size : closure.function->sizes)
      declare_let(frame_, size, int_number(frame_.integer(sample_size)));
    std::vector<Value> arguments;
    for (const syntax::Parameter& parameter : closure.function->parameters) {
      Form form = form_of(frame_, resolve_type(frame_, *parameter.type, Unstated::PlainFloats));
      Value like = instantiate(frame_, form, [&](ir::Type type) { return frame_.builder.zero(type); });
      like = map_parts(like, [&](const Value& part) -> Value {
        if (part.as<Tensor>()) return zero_like(frame_, part);
        return element_of(part) == Scalar::I64 ? int_number(frame_.integer(sample_size - 1)) : part;
      });
      arguments.push_back(filled_from(point, point_size, like));
    }
    Known seeded =
        derivative_.kind == Kind::Reverse ? std::make_shared<const Static>(derivative_) : derivative_.function;
    return add_seed_arguments(frame_, seeded, std::move(arguments), [&](std::string_view, const Value& like) {
      return filled_from(point, point_size, like);
    });
  }

  Derivative single(Kind kind) const {
    Derivative other = derivative_;
    other.kind = kind;
    other.wrt = {position_};
    other.is_several = false;
    return other;
  }

  Tensor values_at(llvm::ArrayRef<Value> arguments) {
    if (derivative_.is_second_order()) return as_vector(differentiate(frame_, single(Kind::Gradient), arguments));
    if (derivative_.kind != Kind::Reverse) return as_vector(chosen_result(frame_, derivative_, arguments));
    Tensor results = as_vector(chosen_result(frame_, derivative_, arguments.drop_back()));
    return as_vector(matrix_product(frame_, results, as_vector(arguments.back())));
  }

  Tensor slopes_along(const Tensor& direction, std::vector<Value> arguments) {
    if (derivative_.kind == Kind::Forward) {
      int64_t used = 0;
      arguments.push_back(filled_from(direction.buffer, used, arguments[position_]));
      return as_vector(differentiate(frame_, single(Kind::Forward), std::move(arguments)));
    }
    Derivative whole = single(derivative_.kind == Kind::ValueAndGradient ? Kind::Gradient : derivative_.kind);
    whole.triangle = derive::Triangle::Full;
    Value matrix = differentiate(frame_, whole, std::move(arguments));
    if (!whole.is_sparse()) {
      Tensor entries = as_vector(matrix);
      ValueId rows =
          frame_.builder.apply(Op::Quotient, entries.sizes[0], frame_.integer(std::max<int64_t>(columns, 1)));
      matrix = reshape(frame_, entries, {rows, direction.sizes[0]});
    }
    return as_vector(apply(Operator::MatMul, matrix, direction));
  }

  Frame& frame_;
  const Derivative& derivative_;
  size_t position_;
};

struct Disagreement {
  size_t row;
  double derived;
  double measured;
};

std::optional<Disagreement> compare(const ir::Module& module, const Probe& probe, const Vector& point,
                                    const Vector& direction) {
  Vector slopes;
  auto values_at = [&](double step) {
    std::vector<interp::Datum> results = interp::interpret(
        module, probe.function,
        {interp::Datum::at(point.data()), interp::Datum::at(direction.data()), {ir::float_bits(Scalar::F64, step)}});
    auto read = [&](size_t result) {
      return llvm::ArrayRef(static_cast<const double*>(results[result].address()), results[2].bits).vec();
    };
    slopes = read(1);
    return read(0);
  };
  double step = probe.has_f32 ? 1e-2 : 1e-5;
  double rounding = probe.has_f32 ? 1e-6 : 1e-14;
  std::array<Vector, 4> values{values_at(-2 * step), values_at(-step), values_at(step), values_at(2 * step)};
  for (auto [row, derived] : llvm::enumerate(slopes)) {
    double near = (values[2][row] - values[1][row]) / (2 * step);
    double far = (values[3][row] - values[0][row]) / (4 * step);
    // Where the two estimates differ, as across a kink, so may the derivative.
    double slack = 4 * std::abs(far - near) + rounding * (std::abs(values[2][row]) + 1) / step + step * std::abs(near);
    if (std::isfinite(slack) && !(std::abs(derived - near) <= slack)) return Disagreement{row, derived, near};
  }
  return std::nullopt;
}

// Narrows the direction to one column for as long as the disagreement shows.
void report(Frame& frame, const Probe& probe, std::string_view subject, const Vector& point, const Vector& direction,
            Disagreement found) {
  auto first = int64_t{0};
  int64_t end = probe.columns;
  auto narrow = [&](int64_t low, int64_t high) {
    Vector part(direction.size());
    std::copy(direction.begin() + low, direction.begin() + high, part.begin() + low);
    if (high - low == 1) part[low] = 1;
    std::optional<Disagreement> again = compare(frame.checker.module, probe, point, part);
    if (again) std::tie(found, first, end) = std::tuple(*again, low, high);
    return again.has_value();
  };
  while (end - first > 1 && (narrow(first, (first + end) / 2) || narrow((first + end) / 2, end))) continue;
  narrow(first, end);
  std::string place = end - first == 1
                          ? fmt::format("entry ({}, {})", found.row, first)
                          : fmt::format("row {}, along a mix of columns {} to {},", found.row, first, end - 1);
  throw ModelError(frame
                       .error(ErrorKind::Value,
                              "{} disagrees with finite differences: {} is {:.7g}, but they give {:.7g}", subject,
                              place, found.derived, found.measured)
                       .hint("check each @derivative and stop_gradient that it goes through"));
}

void audit(Frame& frame, const syntax::Name& name, const Derivative& derivative, size_t position,
           std::string_view level) {
  Lessons lessons;
  Frame inner(frame.checker, lessons, frame.scope, frame.mode, name.text);
  inner.at(name.span);
  Probe probe(inner, derivative, position);
  std::string subject =
      fmt::format("{}'{}', with respect to '{}',", level, name.text, parameter_names(*derivative.function)[position]);
  std::mt19937_64
      random;  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): the same points each time
  auto draw = [&](int64_t count, double low, double high) {
    Vector numbers(count);
    for (double& number : numbers) number = low + (high - low) * std::ldexp(static_cast<double>(random() >> 11U), -53);
    return numbers;
  };
  int points = 0;
  for (auto [low, high] : {std::pair(0.1, 0.9), std::pair(-1.0, 1.0), std::pair(1.0, 3.0)}) {
    Vector point = draw(probe.point_size, low, high);
    Vector direction = draw(probe.columns, 0.5, 1.5);
    try {
      if (auto found = compare(frame.checker.module, probe, point, direction))
        report(frame, probe, subject, point, direction, *found);
      ++points;
    } catch (const interp::RunError&) {  // NOLINT(bugprone-empty-catch): the point is outside the function's domain
    }
  }
  if (points == 0)
    frame.report(warning(name.span, fmt::format("{} was not checked, since it fails at each point tried", subject)));
}

void audit_each_order(Frame& frame, const syntax::Name& name, const Derivative& derivative, std::string_view level) {
  constexpr std::string_view lower = "a derivative of lower order within ";
  if (const auto* inner = std::get_if<Derivative>(derivative.function.get()))
    audit_each_order(frame, name, *inner, lower);
  if (derivative.is_second_order())
    for (size_t position : derivative.wrt)
      audit(frame, name, {Kind::Gradient, derivative.function, {position}, false, derivative.of}, position, lower);
  for (size_t position : derivative.wrt) audit(frame, name, derivative, position, level);
}

}  // namespace

void audit_derivative(Frame& frame, const syntax::Name& name, const Value& exported) {
  frame.at(name.span);
  if (Value function = unbundle(frame, exported); function.as<Derivative>())
    audit_each_order(frame, name, *function.as<Derivative>(), "");
}

}  // namespace scalyc::check
