#pragma once

#include "scalyc/analysis/memory.h"

namespace scalyc::passes {

// When each allocation is last needed.
class Lifetimes {
 public:
  Lifetimes(const ir::Function& function, analysis::Summaries& summaries);

  // Whether the region that makes it may yield it.
  bool escapes(const ir::Instruction& alloc) const;
  // The allocations of the instruction's own region that do not escape, and that nothing needs after it.
  ir::ValueSpan ending_at(const ir::Instruction& instruction) const;
  const analysis::Aliases& aliases() const { return aliases_; }

 private:
  void visit(ir::RegionId region);
  void note_uses(ir::ValueSpan values);

  const ir::Function& function_;
  analysis::Aliases aliases_;
  IdVector<ir::RegionId, const ir::Instruction*> current_;  // in each region that is being visited
  llvm::DenseMap<ir::ValueId, const ir::Instruction*> last_uses_;
  llvm::DenseMap<const ir::Instruction*, ir::Values> endings_;
};

// The bytes of an allocation, if its size is a constant that could fit in memory.
std::optional<int64_t> constant_bytes(const ir::Function& function, const ir::Instruction& alloc);

}  // namespace scalyc::passes
