#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "scalyc/ir/function.h"

namespace scalyc::emit_c {

// Which scalars need no variable, so that the C reads like the model: `y[i] = (a * x[i]) + b`.
class Nesting {
 public:
  explicit Nesting(const ir::Function& function);

  bool is_unused(const ir::Instruction& instruction) const { return unused_.contains(&instruction); }
  // Whether it is written out within its one user. Nothing that it reads changes before that.
  bool is_nested(ir::ValueId value) const { return nested_.contains(value); }

 private:
  void count_uses(ir::RegionId region);
  void nest_within(ir::RegionId region);
  bool is_scalar_expression(const ir::Instruction& instruction) const;
  bool may_nest(const ir::Instruction& instruction) const;

  const ir::Function& function_;
  llvm::DenseMap<ir::ValueId, int> uses_;
  llvm::DenseSet<const ir::Instruction*> unused_;
  llvm::DenseSet<ir::ValueId> nested_;
};

}  // namespace scalyc::emit_c
