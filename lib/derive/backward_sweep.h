#pragma once

#include "tapes.h"

namespace scalyc::derive {

struct Transposition {
  const ir::Function& function;
  ir::Builder& builder;
  const Activity& linear;
  const TapePlan& plan;
  Tapes& tapes;
  ir::Flags float_flags;
  // The carried values whose adjoints may be zero because they are not used. If the sweep adds one, it is void.
  llvm::DenseSet<ir::ValueId>& gated;
};

// Runs the linear instructions backwards, from an adjoint of 1 for the last result. Gives the adjoints of the linear
// parameters; a buffer's count is the parameter after it.
ir::Values sweep_backward(const Transposition& transposition);

}  // namespace scalyc::derive
