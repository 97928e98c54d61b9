#pragma once

#include <map>

#include "lane_accesses.h"
#include "scalyc/transform/rewriter.h"

namespace scalyc::passes {

// What widened code shares.
class WideForms {
 public:
  // The version of a pure function that takes and gives vectors.
  ir::FunctionId function(ir::Module& module, ir::FunctionId function, unsigned lanes);
  // A table of rows of that length, by columns.
  ir::TableId transposed(ir::Module& module, ir::TableId table, int64_t row_length);

  bool converts_integers = true;  // whether the vector unit turns an i64 into an f64

 private:
  std::map<std::pair<ir::FunctionId, unsigned>, ir::FunctionId> functions_;
  std::map<std::pair<ir::TableId, int64_t>, ir::TableId> tables_;
};

// Rewrites a loop's body, or a function's, for several lanes. A varying value maps to a vector, and a linear one to
// its first lane. Serial instructions are left for `carry`.
class LaneRewriter : public transform::Rewriter {
 public:
  // `outside` maps what the body uses but does not define.
  LaneRewriter(const ir::Function& from, ir::Builder& into, const LaneShapes& shapes, const LaneAccesses* accesses,
               unsigned lanes, WideForms& wide_forms, Rewriter* outside);

  void rewrite_function() override;
  // One group of iterations from `first` on. Those before `first_new` have run already, and carry nothing on.
  // A sum that is varying goes in and out as a vector.
  ir::Values rewrite_group(ir::ValueId first, ir::ValueId first_new, ir::ValueSpan initial);

 private:
  void rewrite(const ir::Instruction& instruction) override;
  ir::Values finish_region(ir::RegionId /*region*/) override { return {}; }

  ir::ValueId vector(ir::ValueId value);
  ir::Values vectors(ir::ValueSpan values);
  ir::ValueId lane(ir::ValueId value, unsigned index);
  ir::Values lanes(ir::ValueSpan values, unsigned index);
  // As vectors or as scalars, whichever the merges that they flow into are.
  ir::Values for_merges(ir::ValueSpan values, ir::ValueSpan merges);

  ir::Values run_ahead(ir::ValueId first, ir::Values& carried);

  // In lane_arithmetic.cpp.
  void widen_arithmetic(const ir::Instruction& instruction);
  ir::ValueId test_overflow(const ir::Instruction& test);
  ir::ValueId divide(const ir::Instruction& division);
  ir::ValueId lane_by_lane(const ir::Instruction& instruction);

  // In lane_memory.cpp.
  void widen_access(const ir::Instruction& access);
  void access_each_lane(const ir::Instruction& access, llvm::function_ref<ir::ValueId(unsigned)> index_of);
  void access_run(const ir::Instruction& access, ir::ValueId first, bool is_reversed);
  ir::ValueId reversed(ir::ValueId vector);
  void load_rows(const ir::Instruction& load);
  void store_rows(const ir::Instruction& store);

  // In lane_control.cpp.
  void widen_branch(const ir::Instruction& branch);
  void widen_divergent_branch(const ir::Instruction& branch);
  void widen_inner_loop(const ir::Instruction& loop);
  void widen_divergent_loop(const ir::Instruction& loop);
  ir::Values iterate(const ir::Instruction& loop, ir::ValueId index, ir::ValueSpan carried);
  ir::ValueId any(ir::ValueId mask) { return builder.emit(ir::Op::Any, ir::Scalar::Bool, {mask}); }
  void carry(ir::RegionId region, unsigned index, ir::ValueId is_taken);

  const LaneShapes& shapes_;
  const LaneAccesses* accesses_;
  unsigned lanes_;
  WideForms& wide_forms_;
  ir::ValueId active_;  // the lanes that the branches and loops around have taken
  llvm::DenseMap<const Block*, ir::Values> columns_;
};

}  // namespace scalyc::passes
