#pragma once

#include "scalyc/ir/module.h"

namespace scalyc::analysis {

// The floating-point work of one call. A branch counts as its dearer arm.
struct OperationCount {
  double arithmetic = 0;
  double maths_calls = 0;
  bool is_exact = true;  // else a loop of unknown length, or a recursion, counts once
};

OperationCount count_operations(const ir::Module& module, ir::FunctionId function);

}  // namespace scalyc::analysis
