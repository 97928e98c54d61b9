#pragma once

#include "linearise.h"
#include "scalyc/transform/rewriter.h"

namespace scalyc::derive {

// Copies what is not linear in a linearised function: the original work, and the partial derivatives.
class PrimalSweep : public transform::Rewriter {
 public:
  enum class Run : uint8_t {
    Real,
    Replay,  // prints nothing
  };

  PrimalSweep(const ir::Function& from, ir::Builder& into, const Activity& activity, Run kind)
      : Rewriter(from, into), linear(activity), run(kind) {}

  using Rewriter::map;

 protected:
  void rewrite(const ir::Instruction& instruction) override {
    if (run == Run::Replay && is_print(builder.module(), instruction)) return;
    if (!instruction.regions.empty() || !linear.includes(instruction)) copy(instruction);
  }
  bool keeps(ir::ValueId merge) override { return !linear[merge]; }

  const Activity& linear;
  Run run;
};

// A variable that lives in a buffer of one element until the function is scalarised.
class Cell {
 public:
  Cell() = default;
  Cell(ir::Builder& builder, ir::ValueId initial)
      : builder_(&builder), buffer_(builder.alloc(builder.type(initial).scalar, 1)) {
    set(initial);
  }

  ir::ValueId get() const { return builder_->load(buffer_, builder_->integer(0)); }
  void set(ir::ValueId value) const { builder_->store(buffer_, builder_->integer(0), value); }

 private:
  ir::Builder* builder_ = nullptr;
  ir::ValueId buffer_;
};

}  // namespace scalyc::derive
