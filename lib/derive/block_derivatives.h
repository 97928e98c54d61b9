// The derivatives of a dense block, with its loops kept. All directions go through each loop together.
#pragma once

#include "kernel_derivatives.h"
#include "scalyc/derive/patterns.h"

namespace scalyc::derive {

// A column, and in a Hessian a row too, counts through the active parameters.
struct BlockDerivative {
  ir::FunctionId function;  // pure. It gives the block's results, then the slopes, then the curvatures.
  std::vector<Entry> slopes;
  std::vector<Entry> curvatures;  // the upper triangle, of the weighted sum of the results
  bool is_gated = false;
};

// Of the slopes alone.
std::vector<Entry> block_pattern(ir::Module& module, ir::FunctionId block, llvm::ArrayRef<size_t> active);
// The function takes the block's parameters, and then the weights. Without any it gives no curvatures.
BlockDerivative differentiate_block(const Differentiation& context, ir::FunctionId id, llvm::ArrayRef<size_t> active,
                                    std::vector<Entry> slopes, llvm::ArrayRef<Weight> weights);

}  // namespace scalyc::derive
