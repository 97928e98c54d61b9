#pragma once

#include "scalyc/transform/rewriter.h"

namespace scalyc::derive {

// A rewriter that chooses which values stand for a merge: a branch's result, or a loop's carried value.
class MergeRewriter : public transform::Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  // Appends what stands for the merge when `incoming` flows into it.
  virtual void pack(ir::ValueId merge, ir::ValueId incoming, ir::Values& packed) = 0;
  // Takes as many from the front, and binds the merge.
  virtual void unpack(ir::ValueId merge, ir::ValueSpan& packed) = 0;

  void copy_control(const ir::Instruction& control);

 private:
  ir::Values pack_all(ir::ValueSpan merges, ir::ValueSpan incoming);
  void unpack_all(ir::ValueSpan merges, ir::ValueSpan packed);
  ir::Values copy_iteration(const ir::Instruction& loop, ir::ValueId index, ir::ValueSpan packed);
};

}  // namespace scalyc::derive
