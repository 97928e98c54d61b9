// The order of a reduction in a @gpu function. It depends on the number of iterations alone, so every grid and the CPU
// give the same bits. A block of threads runs each chunk, with an accumulator, or lane, for each thread.
#pragma once

#include "frame.h"

namespace scalyc::check {

void for_each_gpu_chunk(Frame& frame, ValueId low, ValueId high,
                        llvm::function_ref<void(ValueId first, ValueId end)> body);

// A chunk's accumulators for some numbers. Those of one lane are limits::gpu_lanes elements apart.
class Lanes {
 public:
  Lanes(ir::Builder& builder, ValueId identity, int64_t size);

  // Of the iteration that is `position` places into its chunk.
  ValueId own(ValueId position) const;
  // Gives a buffer with each number's total.
  ValueId fold(llvm::function_ref<ValueId(ValueId, ValueId)> combine) const;

 private:
  ir::Builder& builder_;
  int64_t size_;
  ValueId buffer_;
};

}  // namespace scalyc::check
