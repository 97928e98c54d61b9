#pragma once

#include <llvm/ADT/DenseMap.h>

#include "scalyc/ir/function.h"

namespace scalyc::analysis {

// Where instructions stand in a function's text.
class Order {
 public:
  explicit Order(const ir::Function& function);

  // Whether `a` ends before `b` starts.
  bool precedes(const ir::Instruction& a, const ir::Instruction& b) const { return place(a).last < place(b).first; }
  // Whether `inner` is somewhere in a region of `outer`.
  bool contains(const ir::Instruction& outer, const ir::Instruction& inner) const;
  // Whether the value is a parameter of, or is computed in, such a region.
  bool contains(const ir::Instruction& outer, ir::ValueId value) const;
  // The instruction that holds the region; null for the function's body.
  const ir::Instruction* owner(ir::RegionId region) const { return owners_[region]; }

 private:
  struct Place {
    size_t first = 0;
    size_t last = 0;  // of what it contains
  };
  Place place(const ir::Instruction& instruction) const { return places_.lookup(&instruction); }
  void number(ir::RegionId region);

  const ir::Function& function_;
  llvm::DenseMap<const ir::Instruction*, Place> places_;
  IdVector<ir::RegionId, const ir::Instruction*> owners_;
};

}  // namespace scalyc::analysis
