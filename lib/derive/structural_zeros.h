#pragma once

#include <map>

#include "dataflow.h"

namespace scalyc::derive {

// Finds the results of an instance that its constant inputs make zero: a factor that is zero, or a branch that its
// loop indices do not take.
class StructuralZeros {
 public:
  StructuralZeros(const ir::Module& module, const Dataflow& dataflow) : module_(module), dataflow_(dataflow) {}

  const llvm::BitVector& of(size_t instance);

 private:
  const ir::Module& module_;
  const Dataflow& dataflow_;
  std::map<std::pair<KernelId, std::string>, llvm::BitVector> by_inputs_;
};

}  // namespace scalyc::derive
