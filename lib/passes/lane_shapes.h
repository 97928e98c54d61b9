// How each value differs from lane to lane, once iterations or calls run side by side.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "recurrences.h"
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
  // For the iterations of a For, or for calls of the function if `loop` is null. A sum whose order is free is varying:
  // each lane keeps its own.
  LaneShapes(const ir::Module& module, const ir::Function& function, const ir::Instruction* loop);

  Shape operator[](ir::ValueId value) const { return shapes_.lookup(value); }
  // The most general of their kinds.
  Shape::Kind kind_of(ir::ValueSpan values) const;
  // The first instruction that has no form that runs in lanes. It says nothing of dependences through memory.
  const ir::Instruction* obstacle() const { return obstacle_; }
  ir::RegionId body() const { return body_; }
  const Recurrences& recurrences() const { return recurrences_; }
  bool is_sum(ir::ValueId carried) const {
    return (*this)[carried].kind == Shape::Kind::Varying && !recurrences_.carried.contains(carried);
  }
  // Whether only some lanes may want the instruction, so that it must do no harm in the others.
  bool is_masked(const ir::Instruction& instruction) const { return masked_.contains(instruction.parent); }
  // Whether lanes may take different ways through a branch or a loop.
  bool diverges(const ir::Instruction& control) const;
  // Whether it may do harm even where a mask leaves out every lane.
  bool needs_a_lane(const ir::Instruction& instruction) const;

 private:
  bool raise(ir::ValueId value, Shape shape);
  bool propagate(const ir::Instruction& instruction);
  Shape result_shape(const ir::Instruction& instruction) const;
  void survey(ir::RegionId region, bool is_masked);
  bool reads_serial(ir::RegionId region) const;
  bool can_carry(const ir::Instruction& instruction) const;
  bool can_widen(const ir::Instruction& instruction) const;

  const ir::Module& module_;
  const ir::Function& function_;
  ir::RegionId body_;
  Recurrences recurrences_;
  llvm::DenseMap<ir::ValueId, Shape> shapes_;
  llvm::DenseSet<ir::RegionId> masked_;
  const ir::Instruction* obstacle_ = nullptr;
};

}  // namespace scalyc::passes
