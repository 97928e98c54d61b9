#include "sparse_matrices.h"

#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "checker.h"
#include "indexing.h"
#include "operators.h"
#include "scalyc/derive/patterns.h"

namespace scalyc::check {
namespace {

using derive::Entry;
using syntax::Operator;

constexpr size_t most_products = size_t{1} << 26U;
constexpr int64_t most_unrolled = 160;  // rows and nonzeros

SharedPattern make_pattern(Frame& frame, std::vector<Entry> entries, int64_t rows, int64_t columns, ir::Layout layout) {
  return intern_pattern(
      frame, std::make_shared<const ir::Pattern>(derive::pattern_of(std::move(entries), rows, columns, layout)));
}

Tensor zeros(Frame& frame, Scalar element, Unit unit, Values sizes) {
  Tensor result = copy_of(frame, filled(frame, {frame.builder.zero(element), element}, std::move(sizes)));
  result.unit = std::move(unit);
  return result;
}

// Puts each value of each matrix at its place among `size` zeros.
Tensor scatter(Frame& frame, const Tensor& values, const std::vector<int64_t>& places, int64_t size) {
  ir::Builder& builder = frame.builder;
  Values sizes(ValueSpan(values.sizes).drop_back());
  ValueId matrices = element_count(frame, sizes);
  sizes.push_back(frame.integer(size));
  Tensor result = zeros(frame, values.element, values.unit, sizes);
  builder.for_each(matrices, [&](ValueId matrix) {
    builder.for_each(values.sizes.back(), [&](ValueId k) {
      ValueId value = element_at(frame, values, builder.add(builder.multiply(matrix, values.sizes.back()), k));
      builder.store(result.buffer,
                    builder.add(builder.multiply(matrix, size), derive::Sequences(builder).at(places, k)), value);
    });
  });
  return result;
}

ir::Layout shared_layout(const Sparse& a, const Sparse& b) {
  return a.pattern->layout == b.pattern->layout ? a.pattern->layout : ir::Layout::Csc;
}

Tensor on_values(Frame& frame, Operator op, const Value& a, const Value& b) {
  return stored(frame, std::get<Tensor>(binary(frame, op, {a, frame.span}, {b, frame.span})));
}

Sparse sum(Frame& frame, Operator op, const Sparse& a, const Sparse& b) {
  const ir::Pattern& left = *a.pattern;
  if (left.row_count != b.pattern->row_count || left.column_count != b.pattern->column_count)
    frame.fail(ErrorKind::Shape, "shapes {} and {} differ", describe_shape(frame, sparse_shape(frame, a)),
               describe_shape(frame, sparse_shape(frame, b)));
  std::vector<Entry> entries = derive::entries_of(left);
  llvm::append_range(entries, derive::entries_of(*b.pattern));
  SharedPattern both = make_pattern(frame, std::move(entries), left.row_count, left.column_count, shared_layout(a, b));
  Tensor first = with_pattern(frame, a, both)->values;
  return {both, on_values(frame, op, first, with_pattern(frame, b, both)->values)};
}

// In any layout, each sum gets its terms in ascending index.
void add_product(Frame& frame, const Tensor& sums, ValueSpan place, const Number& a, const Number& b) {
  ValueId product = cast(frame, arithmetic(frame, Operator::Multiply, a, b), sums.element);
  frame.builder.store(sums.buffer, offset_of(frame, sums, place),
                      frame.builder.add(element_at(frame, sums, place), product));
}

// With a few nonzeros, a column of the product is straight-line code whose sums stay in registers.
void multiply_columns(Frame& frame, const Sparse& a, const Tensor& b, const Tensor& result) {
  ir::Builder& builder = frame.builder;
  auto column = [&](ValueId j) {
    std::vector<Number> factors;
    for (int64_t inner : a.pattern->columns) factors.push_back(number_at(frame, b, {frame.integer(inner), j}));
    Values sums(a.pattern->row_count, builder.zero(result.element));
    for (auto [k, row] : llvm::enumerate(a.pattern->rows)) {
      Number value = number_at(frame, a.values, frame.integer(static_cast<int64_t>(k)));
      sums[row] =
          builder.add(sums[row], cast(frame, arithmetic(frame, Operator::Multiply, value, factors[k]), result.element));
    }
    for (auto [row, total] : llvm::enumerate(sums))
      builder.store(result.buffer, offset_of(frame, result, {frame.integer(static_cast<int64_t>(row)), j}), total);
  };
  builder.for_each(b.sizes[1], column, {.independent = true});
}

Tensor times_dense(Frame& frame, const Sparse& a, const Tensor& given) {
  Tensor b = stored(frame, given);
  Values sizes = b.sizes;
  sizes[0] = frame.integer(a.pattern->row_count);
  Scalar element = wider(a.values.element, ir::is_float(b.element) ? b.element : Scalar::F32);
  Unit unit = a.values.unit * b.unit;
  if (b.rank() == 2 && a.pattern->row_count + std::ssize(a.pattern->rows) <= most_unrolled) {
    Tensor result = allocate(frame, element, unit, sizes);
    multiply_columns(frame, a, b, result);
    return result;
  }
  Tensor result = zeros(frame, element, unit, sizes);
  derive::Sequences sequences(frame.builder);
  frame.builder.for_each(a.values.sizes[0], [&](ValueId k) {
    ValueId row = sequences.at({a.pattern->rows.begin(), a.pattern->rows.end()}, k);
    ValueId inner = sequences.at({a.pattern->columns.begin(), a.pattern->columns.end()}, k);
    Number factor = number_at(frame, a.values, k);
    if (b.rank() == 1) {
      add_product(frame, result, row, factor, number_at(frame, b, inner));
      return;
    }
    frame.builder.for_each(
        b.sizes[1], [&](ValueId j) { add_product(frame, result, {row, j}, factor, number_at(frame, b, {inner, j})); },
        {.independent = true});
  });
  return result;
}

Sparse times_sparse(Frame& frame, const Sparse& a, const Sparse& b) {
  std::vector<std::vector<int64_t>> rows_of_b(b.pattern->row_count);
  for (auto [place, row] : llvm::enumerate(b.pattern->rows)) rows_of_b[row].push_back(static_cast<int64_t>(place));
  std::vector<Entry> entries;
  std::array<std::vector<int64_t>, 3> places;  // in a, b and the product
  for (auto [left, entry] : llvm::enumerate(derive::entries_of(*a.pattern)))
    for (int64_t right : rows_of_b[entry.column]) {
      if (entries.size() == most_products) frame.fail(ErrorKind::Limit, "this sparse product has more than 2^26 terms");
      entries.push_back({entry.row, b.pattern->columns[right]});
      places[0].push_back(static_cast<int64_t>(left));
      places[1].push_back(right);
    }
  SharedPattern pattern =
      make_pattern(frame, entries, a.pattern->row_count, b.pattern->column_count, shared_layout(a, b));
  for (Entry entry : entries) places[2].push_back(*derive::place_of(*pattern, entry));
  Tensor values = zeros(frame, wider(a.values.element, b.values.element), a.values.unit * b.values.unit,
                        {frame.integer(std::ssize(pattern->rows))});
  derive::Sequences sequences(frame.builder);
  frame.builder.for_each(frame.integer(std::ssize(entries)), [&](ValueId k) {
    Number left = number_at(frame, a.values, sequences.at(places[0], k));
    Number right = number_at(frame, b.values, sequences.at(places[1], k));
    add_product(frame, values, sequences.at(places[2], k), left, right);
  });
  return {pattern, values};
}

Value product(Frame& frame, const Value& a, const Value& b) {
  auto shape = [&](const Value& factor) {
    return factor.as<Sparse>() ? sparse_shape(frame, *factor.as<Sparse>()) : factor.as<Tensor>()->sizes;
  };
  Values left = shape(a);
  Values right = shape(b);
  if (left.size() > 2 || right.size() > 2)
    frame.fail(ErrorKind::Shape, "a sparse product takes matrices and vectors, not a batch of them");
  require_same_size(frame, left.back(), right.front(), [&] {
    return fmt::format("the inner sizes of {} @ {} differ", describe_shape(frame, left), describe_shape(frame, right));
  });
  if (const auto* dense = b.as<Tensor>()) return times_dense(frame, *a.as<Sparse>(), *dense);
  if (const auto* dense = a.as<Tensor>())
    return copy_of(frame,
                   transpose(frame, times_dense(frame, transpose(frame, *b.as<Sparse>()), transpose(frame, *dense))));
  return times_sparse(frame, *a.as<Sparse>(), *b.as<Sparse>());
}

constexpr auto builtins = std::to_array<Builtin>({
    {.name = "sparse",
     .parameters = "matrix",
     .check = [](Frame& frame, const BuiltinCall& call) -> Value { return sparse_constant(frame, call[0]); },
     .takes_constant = true},
    {"dense", "matrix",
     [](Frame& frame, const BuiltinCall& call) -> Value {
       if (!call[0].value.as<Sparse>()) fail_expected(frame, call[0], "the argument of dense", "a sparse matrix");
       return to_dense(frame, *call[0].value.as<Sparse>());
     }},
});

}  // namespace

llvm::ArrayRef<Builtin> sparse_builtins() { return builtins; }

SharedPattern intern_pattern(Frame& frame, SharedPattern pattern) {
  auto& patterns = frame.checker.patterns;
  auto known = llvm::find_if(patterns, [&](const SharedPattern& other) { return *other == *pattern; });
  if (known != patterns.end()) return *known;
  patterns.push_back(std::move(pattern));
  return patterns.back();
}

Sparse sparse_constant(Frame& frame, const Operand& matrix) {
  if (const auto* given = matrix.value.as<Sparse>()) return *given;
  const auto* tensor = matrix.value.as<Tensor>();
  if (!tensor || tensor->rank() != 2) fail_expected(frame, matrix, "what a sparse matrix is made from", "a matrix");
  auto& tables = frame.checker.module.tables;
  const ir::Table& numbers = tables[frame.function[tensor->buffer].table()];
  int64_t rows = *frame.constant(tensor->sizes[0]);
  int64_t columns = *frame.constant(tensor->sizes[1]);
  ir::Table values{ir::is_float(numbers.element) ? numbers.element : frame.float_type()};
  std::vector<Entry> entries;
  for (int32_t column = 0; column < columns; ++column)
    for (int32_t row = 0; row < rows; ++row) {
      ir::Bits bits = numbers.at(row * columns + column);
      double number = ir::is_float(numbers.element) ? ir::float_value(numbers.element, bits)
                                                    : static_cast<double>(static_cast<int64_t>(bits));
      if (number == 0) continue;
      values.bytes.append(size_in_bytes(values.element), '\0');
      ir::write_element(values.element, values.bytes.data(), std::ssize(entries),
                        ir::float_bits(values.element, number));
      entries.push_back({row, column});
    }
  Tensor constant{values.element, tensor->unit, {frame.integer(std::ssize(entries))}};
  constant.buffer = frame.builder.table(tables.add(std::move(values)));
  return {make_pattern(frame, std::move(entries), rows, columns, ir::Layout::Csc), copy_of(frame, constant)};
}

std::optional<Sparse> with_pattern(Frame& frame, const Sparse& matrix, const SharedPattern& pattern) {
  if (matrix.pattern == pattern) return matrix;
  if (matrix.pattern->row_count != pattern->row_count || matrix.pattern->column_count != pattern->column_count)
    return std::nullopt;
  std::vector<int64_t> places;
  for (Entry entry : derive::entries_of(*matrix.pattern)) {
    std::optional<int64_t> place = derive::place_of(*pattern, entry);
    if (!place) return std::nullopt;
    places.push_back(*place);
  }
  return Sparse{pattern, scatter(frame, matrix.values, places, std::ssize(pattern->rows))};
}

Tensor to_dense(Frame& frame, const Sparse& matrix) {
  const ir::Pattern& pattern = *matrix.pattern;
  std::vector<int64_t> places;
  for (Entry entry : derive::entries_of(pattern)) places.push_back(entry.row * pattern.column_count + entry.column);
  return reshape(frame, scatter(frame, matrix.values, places, pattern.row_count * pattern.column_count),
                 sparse_shape(frame, matrix));
}

Sparse transpose(Frame& frame, const Sparse& matrix) {
  const ir::Pattern& old = *matrix.pattern;
  ir::Layout layout = old.layout == ir::Layout::Csc ? ir::Layout::Csr : ir::Layout::Csc;
  return {intern_pattern(frame, std::make_shared<const ir::Pattern>(
                                    ir::Pattern{old.column_count, old.row_count, layout, old.columns, old.rows})),
          matrix.values};
}

Values sparse_shape(Frame& frame, const Sparse& matrix) {
  Values sizes(ValueSpan(matrix.values.sizes).drop_back());
  sizes.append({frame.integer(matrix.pattern->row_count), frame.integer(matrix.pattern->column_count)});
  return sizes;
}

std::optional<Value> sparse_arithmetic(Frame& frame, Operator op, const Value& a, const Value& b) {
  const auto* left = a.as<Sparse>();
  const auto* right = b.as<Sparse>();
  if (left && b.as<Number>() && (op == Operator::Multiply || op == Operator::Divide))
    return Sparse{left->pattern, on_values(frame, op, left->values, b)};
  if (a.as<Number>() && op == Operator::Multiply) return Sparse{right->pattern, on_values(frame, op, a, right->values)};
  if ((!left && !a.as<Tensor>()) || (!right && !b.as<Tensor>())) return std::nullopt;
  if (op == Operator::MatMul) return product(frame, a, b);
  if (op != Operator::Add && op != Operator::Subtract) return std::nullopt;
  if (left && right) return sum(frame, op, *left, *right);
  return on_values(frame, op, left ? to_dense(frame, *left) : a, right ? to_dense(frame, *right) : b);
}

Sparse stack_sparse(Frame& frame, llvm::ArrayRef<Operand> matrices) {
  SharedPattern pattern = matrices[0].value.as<Sparse>()->pattern;
  std::vector<Operand> values;
  for (const Operand& given : matrices) {
    const auto* matrix = given.value.as<Sparse>();
    if (!matrix || matrix->pattern != pattern)
      throw ModelError(
          error(ErrorKind::Type, given.span, "the matrices of a batch must be sparse, with one pattern and layout"));
    values.push_back({matrix->values, given.span});
  }
  return {pattern, stack(frame, values, 0)};
}

}  // namespace scalyc::check
