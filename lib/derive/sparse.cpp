#include "scalyc/derive/sparse.h"

#include <algorithm>

#include "chain.h"
#include "emit_loops.h"
#include "prepare.h"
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

SparseDerivative derive(Module& module, const Request& request) {
  Function function = with_output_parameter(module, request);
  prepare(module, function, request.span);
  Dataflow dataflow;
  std::vector<Ref> outputs = trace(module, function, request, dataflow);

  Scalar type = module[request.function].result_types[0].scalar;
  Partials partials(module, request.float_flags, request.span);
  std::vector<Nonzero> nonzeros =
      chain_derivatives({module, partials, type, request.float_flags}, request, dataflow, outputs);
  std::ranges::sort(nonzeros, {}, [&](const Nonzero& entry) {
    return request.layout == Layout::Csc ? std::pair(entry.column, entry.row) : std::pair(entry.row, entry.column);
  });

  int64_t variables = request.extents[0].high + 1;
  Pattern pattern{request.second_order ? variables : request.output_size, variables, request.layout};
  std::vector<Ref> values;
  for (const Nonzero& entry : nonzeros) {
    pattern.rows.push_back(entry.row);
    pattern.columns.push_back(entry.column);
    values.push_back(entry.value);
  }
  Function loops = emit_loops(module, module[request.function], std::move(dataflow), std::move(values), type);
  return {module.functions.add(std::move(loops)), std::make_shared<const Pattern>(std::move(pattern))};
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

}  // namespace scalyc::derive
