// The derivatives of one kernel, by whichever order of elimination takes the fewest operations.
#pragma once

#include <llvm/ADT/BitVector.h>

#include "kernel_algebra.h"
#include "partials.h"

namespace scalyc::derive {

struct KernelDerivative {
  struct Entry {
    size_t row;     // a result in a Jacobian; in a Hessian, a parameter
    size_t column;  // a parameter
    size_t slot;    // where it is among the function's results
    bool is_gated;
  };
  ir::Function function;
  std::vector<Entry> entries;
};

// The adjoint of one of a kernel's results.
struct Weight {
  size_t result;
  bool is_gated;
};

struct Differentiation {
  ir::Module& module;
  Partials& partials;
  ir::Scalar type;  // of all derivatives
  ir::Flags float_flags;

  // As Partials::emit gives them, but in the type of all derivatives.
  llvm::SmallVector<std::optional<KernelAlgebra::Coefficient>, 2> partials_of(ir::Builder& builder,
                                                                              const ir::Function& function,
                                                                              const ir::Instruction& instruction,
                                                                              ir::ValueSpan operands,
                                                                              llvm::ArrayRef<size_t> positions) const;

  // The function gives the kernel's own results first.
  KernelDerivative jacobian(const ir::Function& kernel, const llvm::BitVector& parameters,
                            const llvm::BitVector& results) const;
  // Of the weighted sum of the results. The function takes the weights after the kernel's own parameters. It gives one
  // triangle, with each entry in its slot and again in the next, so that its mirror image can have its own place.
  KernelDerivative hessian(const ir::Function& kernel, const llvm::BitVector& parameters,
                           llvm::ArrayRef<Weight> weights) const;
};

}  // namespace scalyc::derive
