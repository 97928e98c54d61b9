#include "dataflow_algebra.h"

#include "kernel_algebra.h"
#include "scalyc/ir/evaluate.h"

namespace scalyc::derive {

using namespace ir;
using Coefficient = DataflowAlgebra::Coefficient;

std::optional<double> DataflowAlgebra::value_of(const Coefficient& a) const {
  std::optional<Bits> bits = known_bits(context_.module, a.ref);
  return bits ? std::optional(float_value(context_.type, *bits)) : std::nullopt;
}

Coefficient DataflowAlgebra::fold(Op op, const Coefficient& a, const Coefficient& b) const {
  return {Ref::constant(evaluate(op, context_.type, context_.type, *known_bits(context_.module, a.ref),
                                 *known_bits(context_.module, b.ref)))};
}

bool DataflowAlgebra::is_trivial_product(const Coefficient& a, const Coefficient& b) const {
  return value_of(a) == 1.0 || value_of(b) == 1.0 || is_zero(a) || is_zero(b) || (value_of(a) && value_of(b));
}

Coefficient DataflowAlgebra::product(const Coefficient& a, const Coefficient& b) {
  if (value_of(a) == 1.0 || is_zero(b)) return b;
  if (value_of(b) == 1.0 || is_zero(a)) return a;
  return value_of(a) && value_of(b) ? fold(Op::Multiply, a, b) : apply(Form::Product, {a, b});
}

Coefficient DataflowAlgebra::sum(const Coefficient& a, const Coefficient& b) {
  if (is_zero(a)) return b;
  if (is_zero(b)) return a;
  return value_of(a) && value_of(b) ? fold(Op::Add, a, b) : apply(Form::Sum, {a, b});
}

Coefficient DataflowAlgebra::add_product(const Coefficient& total, const Coefficient& a, const Coefficient& b) {
  return is_zero(total) || is_trivial_product(a, b) ? sum(total, product(a, b))
                                                    : apply(Form::AddProduct, {total, a, b});
}

// Each combination of sources has its own kernel, so that its loop reads each operand from one buffer.
Coefficient DataflowAlgebra::apply(Form form, llvm::ArrayRef<Coefficient> operands) {
  std::vector<uint64_t> key{static_cast<uint64_t>(form)};
  llvm::SmallVector<Ref, 3> inputs;
  for (const auto& [ref, is_gated] : operands) {
    key.insert(key.end(), {static_cast<uint64_t>(ref.kind), ref.is_result() ? 0 : ref.source, is_gated});
    inputs.push_back(ref);
  }
  auto& [kernel, is_gated] = kernels_[key];
  if (!kernel) {
    kernel = dataflow_.kernels.add({});
    Builder builder(context_.module, dataflow_.kernels[kernel].function);
    builder.float_flags = context_.float_flags;
    KernelAlgebra algebra(builder);
    std::vector<KernelAlgebra::Coefficient> x;
    for (const Coefficient& operand : operands)
      x.push_back({builder.parameter(context_.type), false, operand.is_gated});
    auto result = form == Form::Product ? algebra.product(x[0], x[1])
                  : form == Form::Sum   ? algebra.sum(x[0], x[1])
                                        : algebra.add_product(x[0], x[1], x[2]);
    builder.finish(algebra.lower(result));
    is_gated = result.is_gated;
  }
  return {Ref::result(dataflow_.add(kernel, inputs), 0), is_gated};
}

}  // namespace scalyc::derive
