// Which loops to widen. In a nest it is the one that a count of instructions favours.
#pragma once

#include "lane_accesses.h"
#include "scalyc/passes/options.h"

namespace scalyc::passes {

struct WideningPlan {
  WideningPlan(const ir::Module& module, const ir::Function& function, const ir::Instruction& loop,
               const analysis::Aliases& aliases, const analysis::Order& order)
      : shapes(module, function, &loop), accesses(function, loop, shapes, aliases, order) {}

  LaneShapes shapes;
  LaneAccesses accesses;
  unsigned lanes = 1;
  bool is_aligned = false;  // single iterations go first, until a store stays within cache lines
  unsigned groups = 1;      // that run as one longer vector
  analysis::Independence independence;
  bool overlaps = false;  // the last group ends with the loop, and so repeats some iterations
};

class WideningPlans {
 public:
  WideningPlans(const ir::Module& module, const ir::Function& function, const Options& options,
                analysis::Summaries& summaries);

  // Null for a loop that stays as it is.
  const WideningPlan* find(const ir::Instruction& loop) const;

 private:
  double choose(ir::RegionId region);
  double choose(const ir::Instruction& loop);
  std::string_view refusal(const ir::Instruction& loop, WideningPlan& plan) const;
  unsigned lanes_for(const ir::Instruction& loop, const LaneShapes& shapes) const;
  bool is_small_and_long(const ir::Instruction& loop) const;
  bool is_nested(const ir::Instruction& loop) const;
  unsigned groups_for(const ir::Instruction& loop, const WideningPlan& plan) const;
  double trips_of(const ir::Instruction& loop) const;
  double widened_cost(ir::RegionId region, const WideningPlan& plan) const;
  void remark(ir::RegionId region) const;

  const ir::Module& module_;
  const ir::Function& function_;
  const Options& options_;
  analysis::Aliases aliases_;
  analysis::Order order_;
  llvm::DenseMap<const ir::Instruction*, std::unique_ptr<WideningPlan>> plans_;
  llvm::DenseMap<const ir::Instruction*, std::string_view> refusals_;
};

}  // namespace scalyc::passes
