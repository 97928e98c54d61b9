// The forward sweep of reverse mode, and the tapes that it fills.
#pragma once

#include "primal_sweep.h"
#include "tape_plan.h"

namespace scalyc::derive {

// A loop with no bound is first run to count its iterations. With no heap its tapes are instead rings, which hold the
// last few iterations; for earlier ones the function is replayed from its start.
class Tapes {
 public:
  // Emits the forward sweep.
  Tapes(const ir::Function& function, ir::Builder& builder, const Activity& linear, const TapePlan& plan, bool has_heap,
        ir::ValueSpan arguments);
  ~Tapes();

  // Of a value of the function's own body.
  ir::ValueId kept(ir::ValueId value) const;
  // Starts an iteration of the backward sweep. The number counts from the loop's first.
  void step_back(const ir::Instruction& loop, ir::ValueId number);
  ir::ValueId read(ir::ValueId value) const;

 private:
  class Recorder;
  struct Counter {
    Cell total;
    ir::ValueId capacity;
    Cell filled_to;  // the end of the iterations that a ring holds
  };
  using Positions = llvm::DenseMap<const ir::Instruction*, ir::ValueId>;

  ir::ValueId slot(const Tape& tape, const Positions& positions) const;
  ir::ValueId ring_position(ir::ValueId iteration) const;

  const ir::Function& function_;
  ir::Builder& builder_;
  const Activity& linear_;
  const TapePlan& plan_;
  bool has_heap_;
  ir::Values arguments_;
  std::unique_ptr<Recorder> forward_;
  llvm::DenseMap<ir::ValueId, ir::ValueId> buffers_;
  Positions bounds_;
  Positions positions_;
  llvm::DenseMap<const ir::Instruction*, Counter> counters_;
};

}  // namespace scalyc::derive
