#pragma once

#include <llvm/ADT/DenseSet.h>

#include "scalyc/ir/function.h"

namespace scalyc::analysis {

// A carried value to which each iteration only adds, or from which it subtracts.
struct Sum {
  llvm::SmallVector<const ir::Instruction*> steps;
  llvm::DenseSet<ir::ValueId> totals;  // all the values that hold it on its way
  bool is_observed = false;            // something other than a step reads one of those
  bool enters_loops = false;

  ir::ValueId term_of(const ir::Instruction& step) const { return step.operands[totals.contains(step.operands[0])]; }
};

std::optional<Sum> find_sum(const ir::Function& function, const ir::Instruction& loop, size_t position);

}  // namespace scalyc::analysis
