// Jacobians and Hessians, in which a record counts as its flatten.
#include <llvm/ADT/STLExtras.h>

#include "differentiate.h"
#include "indexing.h"
#include "operators.h"
#include "parts.h"
#include "sparse_matrices.h"

namespace scalyc::check {
namespace {

using Kind = Derivative::Kind;

// One side of a matrix.
class Side {
 public:
  Side(Frame& frame, Value like) : frame_(frame), like_(std::move(like)) {
    if (like_.is_numeric()) {
      shape = sizes_of(like_);
      element = element_of(like_);
      return;
    }
    if (!like_.as_group(Group::Kind::Record))
      fail_expected(frame, {like_, frame.span}, "each side of a matrix of derivatives",
                    "a number, a tensor or a record");
    shape = {frame.integer(flat_size(frame, form_of(frame, like_)))};
    for (const Value& part : parts_of(like_)) element = wider(element, element_of(part));
  }

  ValueId count() const { return element_count(frame_, shape); }
  const Unit* unit() const { return like_.unit(); }

  // Has the side's structure and units.
  Value from_vector(const Tensor& vector) const {
    if (!like_.as<Tensor>()) return unflatten_record(frame_, form_of(frame_, like_), vector);
    return with_unit(reshape(frame_, vector, shape), *unit());
  }

  // 1 at the position, and 0 elsewhere.
  Value basis(ValueId position) const {
    Tensor vector = copy_of(frame_, filled(frame_, {frame_.builder.zero(element), element}, {count()}));
    frame_.builder.store(vector.buffer, position, frame_.builder.real(1, element));
    return from_vector(vector);
  }

  Values shape;
  Scalar element = Scalar::F32;

 private:
  Frame& frame_;
  Value like_;
};

Tensor as_vector(Frame& frame, const Value& value) {
  Tensor vector =
      value.as<Tensor>() ? flattened(frame, *value.as<Tensor>()) : flatten_record(frame, {value, frame.span});
  vector.unit = {};
  return vector;
}

class Matrix {
 public:
  Matrix(Frame& frame, const Derivative& derivative, std::vector<Value> arguments)
      : frame_(frame),
        derivative_(derivative),
        arguments_(std::move(arguments)),
        columns_(frame, arguments_[derivative.wrt[0]]),
        results_(frame, sample(frame, [&] { return chosen_result(frame, derivative, arguments_); })),
        rows_(derivative.is_second_order() ? columns_ : results_) {}

  Value sparse() {
    if (!has_fixed_size())
      frame_.fail(ErrorKind::Shape, "a sparse derivative needs sizes that are known at compile time");
    auto [request, operands] = trace_request();
    if (!request)
      frame_.fail(ErrorKind::Shape,
                  "a sparse derivative needs sizes that are known at compile time, even of what it captures");
    auto [function, pattern] = derive::sparse_derivative(frame_.checker.module, *request);
    return Sparse{intern_pattern(frame_, pattern),
                  {results_.element,
                   unit(),
                   {frame_.integer(std::ssize(pattern->rows))},
                   frame_.builder.call(function, operands)[0]}};
  }

  Value dense() {
    Tensor matrix{results_.element, unit(), rows_.shape};
    matrix.sizes.append(columns_.shape);
    matrix.buffer = traced();
    if (!matrix.buffer) matrix.buffer = prefers_rows() ? by_rows().buffer : by_columns().buffer;
    return matrix.rank() == 0 ? Value(number_at(frame_, matrix, frame_.integer(0))) : matrix;
  }

 private:
  Unit unit() const {
    if (!results_.unit() || !columns_.unit()) return {};
    return *results_.unit() / columns_.unit()->pow(units::Rational(derivative_.is_second_order() ? 2 : 1));
  }

  bool has_fixed_size() const {
    return form_of(frame_, tuple(arguments_)).has_fixed_size() && frame_.constant(results_.count());
  }

  // lib/derive takes the variable as a vector, first. Its own place among the arguments keeps only its form.
  PreparedCall prepare_on_vectors() {
    std::vector<Value> arguments = arguments_;
    size_t position = derivative_.wrt[0];
    arguments.insert(arguments.begin(), as_vector(frame_, arguments[position]));
    return prepare_source(frame_, derivative_, arguments, [&](Frame& inner, std::vector<Value> own) {
      inner.reads_constant_lets = true;  // their zeros and indices shape the pattern
      own[position + 1] = Side(inner, own[position + 1]).from_vector(*own[0].as<Tensor>());
      return as_vector(inner, chosen_result(inner, derivative_, llvm::ArrayRef(own).drop_front()));
    });
  }

  std::pair<std::optional<derive::Request>, Values> trace_request() {
    PreparedCall source = prepare_on_vectors();
    derive::Request request{.function = source.callee->function,
                            .output_size = *frame_.constant(results_.count()),
                            .second_order = derivative_.is_second_order(),
                            .triangle = derivative_.triangle,
                            .layout = derivative_.layout,
                            .float_flags = frame_.builder.float_flags,
                            .span = frame_.span,
                            .has_heap = frame_.checker.has_heap};
    for (const derive::Argument& argument : describe_arguments(frame_, source, {})) {
      std::optional<int64_t> first = argument.first ? frame_.constant(argument.first) : 0;
      std::optional<int64_t> count = argument.count ? frame_.constant(argument.count) : 0;
      if (!first || !count) return {};
      request.extents.push_back({*first, *first + *count - 1});
    }
    return {request, source.arguments};
  }

  // Working on all the entries at once takes the fewest operations.
  ValueId traced() {
    if (!has_fixed_size()) return {};
    auto [request, operands] = trace_request();
    ir::FunctionId function =
        request ? derive::small_dense_derivative(frame_.checker.module, *request) : ir::FunctionId();
    return function ? frame_.builder.call(function, operands)[0] : ValueId();
  }

  bool prefers_rows() {
    std::optional<int64_t> rows = frame_.constant(rows_.count());
    if (!rows || derivative_.is_second_order() ||
        (rows != 1 && 2 * *rows > frame_.constant(columns_.count()).value_or(0)))
      return false;
    const ir::Module& module = frame_.checker.module;
    return llvm::none_of(module.reachable(prepare_on_vectors().callee->function),
                         [&](ir::FunctionId function) { return module[function].is_recursive; });
  }

  Tensor by_seeds(Derivative pass, const Side& seeds, llvm::function_ref<Value(ValueId)> seed_at, bool is_transposed) {
    pass.is_silent = true;
    Tensor matrix = allocate(frame_, results_.element, {}, {rows_.count(), columns_.count()});
    Tensor lines = is_transposed ? transpose(frame_, matrix) : matrix;
    frame_.builder.for_each(seeds.count(), [&](ValueId position) {
      std::vector<Value> arguments = arguments_;
      arguments.push_back(seed_at(position));
      Tensor line = as_vector(frame_, differentiate(frame_, pass, std::move(arguments)));
      write_elements(frame_, row_of(frame_, lines, position).view, convert_elements(frame_, line, matrix.element));
    });
    return matrix;
  }

  Derivative with_kind(Kind kind) const { return {kind, derivative_.function, derivative_.wrt, false, derivative_.of}; }

  Tensor by_rows() {
    auto weights = [&](ValueId row) {
      return map_parts(rows_.basis(row), [](const Value& part) { return with_unit(part, Unit() / *part.unit()); });
    };
    return by_seeds(with_kind(Kind::Reverse), rows_, weights, false);
  }

  Tensor by_columns() {
    Derivative pass = with_kind(Kind::Forward);
    if (derivative_.is_second_order())
      pass = {Kind::Forward, std::make_shared<const Static>(with_kind(Kind::Gradient)), derivative_.wrt};
    return by_seeds(pass, columns_, [&](ValueId column) { return columns_.basis(column); }, true);
  }

  Frame& frame_;
  const Derivative& derivative_;
  std::vector<Value> arguments_;
  Side columns_;
  Side results_;
  Side rows_;
};

}  // namespace

Value derivative_matrix(Frame& frame, const Derivative& derivative, std::vector<Value> arguments) {
  Matrix matrix(frame, derivative, std::move(arguments));
  return derivative.is_sparse() ? matrix.sparse() : matrix.dense();
}

}  // namespace scalyc::check
