#pragma once

#include "scalyc/transform/rewriter.h"

namespace scalyc::transform {

// The values that the instructions read, in them or in their regions, and do not define. Constants and tables are left
// out.
ir::Values free_values(const ir::Function& function, llvm::ArrayRef<ir::InstructionId> instructions);

// Copies parts of a function into another, which takes what they read as parameters.
class Outliner : public Rewriter {
 public:
  using Rewriter::bind;
  using Rewriter::map;
  using Rewriter::Rewriter;

  // Adds a parameter for each.
  void receive(ir::ValueSpan values);
  void run(llvm::ArrayRef<ir::InstructionId> instructions);
};

}  // namespace scalyc::transform
