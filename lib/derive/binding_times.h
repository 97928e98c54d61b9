#pragma once

#include <llvm/ADT/DenseSet.h>

#include "scalyc/analysis/memory.h"

namespace scalyc::derive {

// Splits values into the static ones, which loop indices and constants decide, and the dynamic ones, which depend on
// the arguments. Floats in memory are dynamic, so that a table of them is read where it is.
class BindingTimes {
 public:
  BindingTimes(const ir::Function& function, const analysis::Aliases& aliases);

  bool is_dynamic(ir::ValueId value) const { return dynamic_.contains(value); }
  bool any_dynamic(ir::ValueSpan values) const;
  bool holds_dynamic(ir::ValueId buffer) const;

 private:
  void visit(ir::RegionId region, bool under_dynamic_branch);
  void mark(ir::ValueId value, bool is_dynamic) { changed_ |= is_dynamic && dynamic_.insert(value).second; }

  const ir::Function& function_;
  const analysis::Aliases& aliases_;
  llvm::DenseSet<ir::ValueId> dynamic_;
  llvm::DenseSet<ir::ValueId> dynamic_roots_;
  bool changed_ = true;
};

}  // namespace scalyc::derive
