#include "colouring.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SparseBitVector.h>

#include <numeric>

#include "dataflow.h"
#include "dependences.h"
#include "prepare.h"
#include "scalyc/derive/modes.h"
#include "scalyc/derive/patterns.h"

namespace scalyc::derive {

using namespace ir;

namespace {

using Node = Dependences::Node;
using Set = llvm::SparseBitVector<>;

constexpr size_t most_nonzeros = size_t{1} << 26U;

// A function with the request's parameters.
struct Wrapper {
  Wrapper(Module& module, const Request& wanted) : builder(module, function), request(wanted) {
    builder.float_flags = request.float_flags;
    const Function& original = module[request.function];
    for (ValueId parameter : original.parameters()) parameters.push_back(builder.parameter(original.type(parameter)));
  }

  Call call_of(FunctionId callee, ValueId direction = {}) {
    Call call{.function = callee, .span = request.span, .has_heap = request.has_heap, .is_silent = true};
    for (auto [parameter, extent] : llvm::zip_equal(parameters, request.extents)) {
      bool is_buffer = builder.type(parameter).is_buffer;
      call.arguments.push_back({parameter, builder.integer(is_buffer ? extent.low : 0),
                                builder.integer(is_buffer ? extent.high + 1 - extent.low : 0)});
    }
    call.arguments[0].is_variable = true;
    call.arguments[0].direction = direction;
    return call;
  }

  FunctionId finish(ValueId result) {
    builder.finish(result);
    return builder.module().functions.add(std::move(function));
  }

  Function function;
  Builder builder;
  Values parameters;
  const Request& request;
};

FunctionId gradient_of(Module& module, const Request& request) {
  Wrapper scalar(module, request);
  ValueId output = scalar.builder.call(request.function, scalar.parameters)[0];
  FunctionId value = scalar.finish(scalar.builder.load(output, scalar.builder.integer(0)));
  Wrapper gradient(module, request);
  return gradient.finish(reverse(gradient.builder, gradient.call_of(value))[1]);
}

Dependences dependences_of(Module& module, const Request& request) {
  Wrapper linear(module, request);
  ValueId direction = linear.builder.parameter(linear.builder.type(linear.parameters[0]));
  linear.builder.finish(forward(linear.builder, linear.call_of(request.function, direction)));
  inline_and_simplify(module, linear.function, 1);
  return find_dependences(module, linear.function, request);
}

llvm::BitVector reaching(const Dependences& graph, std::vector<Node> pending) {
  llvm::BitVector found(graph.sources.size());
  while (!pending.empty()) {
    Node node = pending.back();
    pending.pop_back();
    if (found[node]) continue;
    found.set(node);
    llvm::append_range(pending, graph.sources[node]);
  }
  return found;
}

// The variable's elements that each root, and each node that leads to one, depends on.
std::vector<Set> variables_of(const Dependences& graph, const std::vector<Node>& roots, int64_t variables) {
  std::vector<Set> sets(graph.sources.size());
  for (Node node = 0; std::cmp_less(node, variables); ++node) sets[node].set(node);
  llvm::BitVector needed = reaching(graph, roots);
  for (bool changed = true; std::exchange(changed, false);)
    for (Node node : needed.set_bits())
      for (Node source : graph.sources[node]) changed |= (sets[node] |= sets[source]);
  return sets;
}

// The columns of each row.
std::vector<Set> find_rows(Module& module, const Request& request) {
  Dependences graph = dependences_of(module, request);
  int64_t variables = request.column_count();
  std::vector<Node> roots;
  for (std::optional<Node> output : graph.outputs)
    if (output) roots.push_back(*output);
  if (!request.second_order) {
    std::vector<Set> sets = variables_of(graph, roots, variables);
    std::vector<Set> rows;
    rows.reserve(graph.outputs.size());
    for (std::optional<Node> output : graph.outputs) rows.push_back(output ? sets[*output] : Set());
    return rows;
  }
  llvm::BitVector is_used = reaching(graph, std::exchange(roots, {}));
  std::erase_if(graph.products, [&](const Dependences::Product& product) { return !is_used[product.result]; });
  for (const Dependences::Product& product : graph.products)
    roots.insert(roots.end(), {product.tangent, product.factor});
  std::vector<Set> sets = variables_of(graph, roots, variables);
  std::vector<Set> rows(variables);
  for (const Dependences::Product& product : graph.products) {
    for (unsigned row : sets[product.tangent]) rows[row] |= sets[product.factor];
    for (unsigned row : sets[product.factor]) rows[row] |= sets[product.tangent];
  }
  return rows;
}

std::vector<int64_t> colour_columns(llvm::ArrayRef<Set> rows, int64_t variables) {
  std::vector<std::vector<size_t>> columns(variables);
  size_t nonzeros = 0;
  for (auto [row, entries] : llvm::enumerate(rows)) {
    nonzeros += entries.count();
    if (nonzeros > most_nonzeros) throw TooLarge();
    for (unsigned column : entries) columns[column].push_back(row);
  }
  std::vector<Set> used(rows.size());
  std::vector<int64_t> colours;
  for (const std::vector<size_t>& column : columns) {
    Set taken;
    for (size_t row : column) taken |= used[row];
    unsigned colour = 0;
    while (taken.test(colour)) ++colour;
    for (size_t row : column) used[row].set(colour);
    colours.push_back(column.empty() ? -1 : int64_t{colour});
  }
  return colours;
}

Pattern make_pattern(llvm::ArrayRef<Set> rows, const Request& request) {
  std::vector<Entry> entries;
  for (auto [row, columns] : llvm::enumerate(rows))
    for (unsigned column : columns)
      if (request.triangle == Triangle::Full || row == column ||
          (request.triangle == Triangle::Upper) == (row < column))
        entries.push_back({static_cast<int32_t>(row), static_cast<int32_t>(column)});
  return pattern_of(std::move(entries), std::ssize(rows), request.column_count(), request.layout);
}

}  // namespace

Pattern explore_pattern(Module& module, const Request& request) {
  return make_pattern(find_rows(module, request), request);
}

SparseDerivative derive_by_colouring(Module& module, const Request& request) {
  std::vector<Set> rows = find_rows(module, request);
  auto pattern = std::make_shared<const Pattern>(make_pattern(rows, request));
  std::vector<int64_t> colours = colour_columns(rows, pattern->column_count);
  std::vector<int64_t> places(pattern->rows.size());
  std::iota(places.begin(), places.end(), 0);
  auto colour_of = [&](int64_t place) { return colours[pattern->columns[place]]; };
  std::ranges::sort(places, {}, [&](int64_t place) { return std::pair(colour_of(place), place); });
  std::vector<int64_t> starts{0};
  while (starts.back() < std::ssize(places))
    starts.push_back(std::ranges::upper_bound(places, std::ssize(starts) - 1, {}, colour_of) - places.begin());

  FunctionId function = request.second_order ? gradient_of(module, request) : request.function;
  Wrapper result(module, request);
  Builder& builder = result.builder;
  Scalar seed_type = builder.type(result.parameters[0]).scalar;
  Scalar type = module[request.function].result_types[0].scalar;
  ValueId values = builder.alloc(type, std::ssize(places));
  Sequences sequences(builder);
  builder.for_each(builder.integer(std::ssize(starts) - 1), [&](ValueId colour) {
    ValueId seed = builder.alloc(seed_type, pattern->column_count);
    builder.for_each(builder.integer(pattern->column_count), [&](ValueId column) {
      builder.store(seed, column, builder.convert(builder.equal(sequences.at(colours, column), colour), seed_type));
    });
    ValueId tangent = forward(builder, result.call_of(function, seed))[0];
    builder.loop(
        sequences.at(starts, colour), sequences.at(starts, builder.add(colour, 1)), {}, [&](ValueId k, ValueSpan) {
          ValueId place = sequences.at(places, k);
          builder.store(
              values, place,
              builder.convert(builder.load(tangent, sequences.at({pattern->rows.begin(), pattern->rows.end()}, place)),
                              type));
          return Values();
        });
  });
  return {result.finish(values), std::move(pattern)};
}

}  // namespace scalyc::derive
