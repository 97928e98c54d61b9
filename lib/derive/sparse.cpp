#include "scalyc/derive/sparse.h"

#include <algorithm>

#include "chain.h"
#include "colouring.h"
#include "emit_loops.h"
#include "prepare.h"
#include "scalyc/support/limits.h"
#include "trace.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// With its result as a last parameter, every buffer of the function is its own, and so may become scalars.
Function with_output_parameter(Module& module, const Request& request) {
  const Function& original = module[request.function];
  Function wrapper;
  wrapper.distinct_buffers = true;
  Builder builder(module, wrapper);
  Values arguments;
  for (ValueId parameter : original.parameters()) arguments.push_back(builder.parameter(original.type(parameter)));
  ValueId output = builder.parameter(original.result_types[0]);
  builder.copy(output, builder.call(request.function, arguments)[0], builder.integer(request.output_size));
  return wrapper;
}

// The entries of a derivative, as results of the function's own dataflow.
class TracedDerivative {
 public:
  TracedDerivative(Module& module, const Request& request, uint64_t most_steps)
      : module_(module), request_(request), type_(module[request.function].result_types[0].scalar) {
    forbid_writes_to_arguments(module, request.function, request.span);
    Function function = with_output_parameter(module, request);
    prepare_to_trace(module, function, Blocks::Outline);
    std::vector<Ref> outputs = trace(module, function, request, most_steps, dataflow_);
    Partials partials(module, request.float_flags, request.span);
    nonzeros = chain_derivatives({module, partials, type_, request.float_flags}, request, dataflow_, outputs);
  }

  FunctionId emit(std::vector<Ref> values) && {
    return module_.functions.add(
        emit_loops(module_, module_[request_.function], std::move(dataflow_), std::move(values), type_));
  }

  std::vector<Nonzero> nonzeros;

 private:
  Module& module_;
  const Request& request_;
  Scalar type_;
  Dataflow dataflow_;
};

SparseDerivative derive_by_tracing(Module& module, const Request& request) {
  TracedDerivative traced(module, request, limits::constant_steps);
  std::ranges::sort(traced.nonzeros, {}, [&](const Nonzero& nonzero) { return nonzero.entry.key(request.layout); });
  Pattern pattern{request.row_count(), request.column_count(), request.layout};
  std::vector<Ref> values;
  for (const auto& [entry, value] : std::exchange(traced.nonzeros, {})) {
    pattern.rows.push_back(entry.row);
    pattern.columns.push_back(entry.column);
    values.push_back(value);
  }
  return {std::move(traced).emit(std::move(values)), std::make_shared<const Pattern>(std::move(pattern))};
}

SparseDerivative derive(Module& module, const Request& request) {
  try {
    return derive_by_tracing(module, request);
  } catch (const Untraceable&) {
    return derive_by_colouring(module, request);
  }
}

}  // namespace

SparseDerivative sparse_derivative(Module& module, const Request& request) {
  try {
    return derive(module, request);
  } catch (const TooLarge&) {
    throw ModelError(error(ErrorKind::Limit, request.span,
                           "this derivative takes more than 10^9 steps, or 2^26 values, to work out"));
  }
}

FunctionId small_dense_derivative(Module& module, const Request& request) {
  // These decide how derivatives round, so they are fixed.
  constexpr uint64_t most_steps = 1024;
  constexpr int64_t most_entries = 4096;
  int64_t size = request.row_count() * request.column_count();
  if (size > most_entries) return {};
  try {
    TracedDerivative traced(module, request, most_steps);
    std::vector<Ref> values(size);
    for (const auto& [entry, value] : traced.nonzeros)
      values[entry.row * request.column_count() + entry.column] = value;
    return std::move(traced).emit(std::move(values));
  } catch (const Untraceable&) {
    return {};
  } catch (const TooLarge&) {
    return {};
  } catch (const ModelError&) {  // a check that is sure to fail must do so when it runs
    return {};
  }
}

}  // namespace scalyc::derive
