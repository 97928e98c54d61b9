// Derivatives as refs. Arithmetic that constants do not settle becomes an instance of a kernel of one or two ops.
#pragma once

#include <map>

#include "dataflow.h"
#include "kernel_derivatives.h"

namespace scalyc::derive {

class DataflowAlgebra {
 public:
  struct Coefficient {
    Ref ref;
    bool is_gated = false;
  };

  DataflowAlgebra(const Differentiation& context, Dataflow& dataflow) : context_(context), dataflow_(dataflow) {}

  Coefficient one() const { return {Ref::constant(ir::float_bits(context_.type, 1))}; }
  Coefficient product(const Coefficient& a, const Coefficient& b);
  Coefficient sum(const Coefficient& a, const Coefficient& b);
  Coefficient add_product(const Coefficient& total, const Coefficient& a, const Coefficient& b);
  bool is_zero(const Coefficient& a) const { return value_of(a) == 0.0; }

 private:
  enum class Form : uint8_t { Product, Sum, AddProduct };

  std::optional<double> value_of(const Coefficient& a) const;
  bool is_trivial_product(const Coefficient& a, const Coefficient& b) const;
  Coefficient fold(ir::Op op, const Coefficient& a, const Coefficient& b) const;
  Coefficient apply(Form form, llvm::ArrayRef<Coefficient> operands);

  const Differentiation& context_;
  Dataflow& dataflow_;
  std::map<std::vector<uint64_t>, std::pair<KernelId, bool>> kernels_;  // with whether the result is gated
};

}  // namespace scalyc::derive
