// The loads and stores of a loop that may be widened: whether its iterations are independent, and which strided
// accesses can move together as rows of a transposed block.
#pragma once

#include "lane_shapes.h"
#include "scalyc/analysis/dependence.h"
#include "scalyc/ir/affine.h"

namespace scalyc::passes {

// Accesses to consecutive elements, in each lane. A load's block may have gaps.
struct Block {
  llvm::SmallVector<const ir::Instruction*, 8> members;
  const ir::Instruction* last = nullptr;  // in program order
};

class LaneAccesses {
 public:
  LaneAccesses(const ir::Function& function, const ir::Instruction& loop, const LaneShapes& shapes,
               const analysis::Aliases& aliases, const analysis::Order& order);

  analysis::Independence independence(const ir::Module& module, unsigned lanes) const;
  // Whether to run an iteration twice changes nothing in memory.
  bool are_repeatable() const;

  // For a load from a table that goes down a column: the length of a row. A transposed copy then serves it better.
  std::optional<int64_t> column_stride(const ir::Instruction& load) const;
  ir::ValueId index() const { return function_[loop_.regions[0]].parameters[0]; }

  // A store to consecutive elements that every iteration makes, with its index less the loop's.
  std::optional<std::pair<ir::ValueId, analysis::Polynomial>> steady_store() const;

  void form_blocks(unsigned lanes);
  // The access's block and its place in it, or null.
  std::pair<const Block*, size_t> block_of(const ir::Instruction& access) const { return places_.lookup(&access); }

 private:
  struct Access {
    const ir::Instruction* instruction;
    ir::Affine index;
    size_t checks_before;

    ir::ValueId buffer() const { return instruction->operands[0]; }
    bool is_store() const { return instruction->op == ir::Op::Store; }
  };
  using Accesses = std::vector<const Access*>;

  bool interleave(const Accesses& accesses) const;
  bool is_written(ir::ValueId buffer) const;
  void split_into_blocks(Accesses row, unsigned lanes);

  const ir::Function& function_;
  const ir::Instruction& loop_;
  const LaneShapes& shapes_;
  const analysis::Aliases& aliases_;
  const analysis::Order& order_;
  std::vector<Access> accesses_;
  ir::Values written_;
  std::deque<Block> blocks_;
  llvm::DenseMap<const ir::Instruction*, std::pair<const Block*, size_t>> places_;
};

}  // namespace scalyc::passes
