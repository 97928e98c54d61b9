#pragma once

#include <llvm/ADT/DenseSet.h>

#include "scalyc/ir/function.h"

namespace scalyc::passes {

// The carried values of a For that need nothing else of its body, such as a random generator's state, and that the rest
// of the body uses. They can be worked out for a whole group of iterations before any of those starts.
struct Recurrences {
  Recurrences() = default;
  Recurrences(const ir::Function& function, const ir::Instruction& loop);

  llvm::DenseSet<ir::ValueId> carried;
  llvm::DenseSet<const ir::Instruction*> steps;
};

}  // namespace scalyc::passes
