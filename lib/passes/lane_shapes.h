// How each value differs from lane to lane, once iterations or calls run side by side.
#pragma once

#include "scalyc/ir/module.h"

namespace scalyc::passes {

struct Shape {
  enum class Kind : uint8_t {
    Uniform,
    Linear,   // an i64 that grows by `stride` from each lane to the next
    Varying,  // of a buffer: each lane has its own, and their elements are interleaved
    Serial,   // needs the value that the lane before carries on
  };
  Kind kind = Kind::Uniform;
  int64_t stride = 0;

  bool is_uniform() const { return kind == Kind::Uniform; }
  bool is_affine() const { return kind <= Kind::Linear; }
};

class LaneShapes {
 public:
  // For the iterations of a For, or for calls of the function if `loop` is null.
  LaneShapes(const ir::Module& module, const ir::Function& function, const ir::Instruction* loop);

  Shape operator[](ir::ValueId value) const { return shapes_.lookup(value); }
  // The most general of their kinds.
  Shape::Kind kind_of(ir::ValueSpan values) const;
  // The first instruction that has no form that runs in lanes. It says nothing of dependences through memory.
  const ir::Instruction* obstacle() const { return obstacle(body_, false); }
  ir::RegionId body() const { return body_; }

 private:
  bool raise(ir::ValueId value, Shape shape);
  bool propagate(const ir::Instruction& instruction);
  Shape result_shape(const ir::Instruction& instruction) const;
  const ir::Instruction* obstacle(ir::RegionId region, bool is_divergent) const;
  bool can_widen(const ir::Instruction& instruction, bool is_divergent) const;

  const ir::Module& module_;
  const ir::Function& function_;
  ir::RegionId body_;
  llvm::DenseMap<ir::ValueId, Shape> shapes_;
};

}  // namespace scalyc::passes
