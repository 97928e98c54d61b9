// Sums and products of derivatives, as values of a function that is being built.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::derive {

class KernelAlgebra {
 public:
  struct Coefficient {
    ir::ValueId value;
    bool is_negated = false;  // held apart, so that it costs nothing
    bool is_gated = false;    // it may be zero because a branch was not taken, and must then hide a nan
  };

  explicit KernelAlgebra(ir::Builder& builder) : builder_(builder) {}

  Coefficient lift(ir::ValueId value, bool is_gated) const;
  ir::ValueId lower(const Coefficient& a) const;

  Coefficient product(const Coefficient& a, const Coefficient& b) const;
  Coefficient sum(const Coefficient& a, const Coefficient& b) const;
  Coefficient add_product(const Coefficient& total, const Coefficient& a, const Coefficient& b) const {
    return sum(total, product(a, b));
  }
  bool is_zero(const Coefficient& a) const { return builder_.function().real(a.value) == 0.0; }

 private:
  bool is_finite(const Coefficient& a) const;
  ir::ValueId gated_product(const Coefficient& gate, const Coefficient& other) const;

  ir::Builder& builder_;
};

}  // namespace scalyc::derive
