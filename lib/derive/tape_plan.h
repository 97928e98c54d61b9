// What the backward sweep of a linearised function needs from the forward one, and how it gets each value: a value of
// the function's own body is still there; one of a nested region is computed again, or else read from a tape.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "activity.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/analysis/order.h"

namespace scalyc::derive {

// It has a slot for each iteration that may give another value.
struct Tape {
  const ir::Instruction* outermost = nullptr;  // the instruction of the function's body that holds the value
  const ir::Instruction* counted = nullptr;    // the innermost loop that has no bound; its iterations are numbered
  llvm::SmallVector<const ir::Instruction*, 2> loops;  // within that, outermost first
};

// Each Repeat of the function carries its iteration's number last.
class TapePlan {
 public:
  TapePlan(const ir::Module& module, const ir::Function& function, const Activity& linear, bool has_heap);

  // Whether the instruction has a part in the backward sweep.
  bool is_swept(const ir::Instruction& instruction) const { return swept_.contains(&instruction); }
  ir::RegionId region_of(ir::ValueId value) const;

  const llvm::MapVector<ir::ValueId, Tape>& tapes() const { return tapes_; }
  llvm::ArrayRef<const ir::Instruction*> counted_loops() const { return counted_.getArrayRef(); }
  // The most iterations of a loop in a tape. If none, its ends can be worked out ahead of the outermost instruction.
  std::optional<int64_t> constant_bound(const ir::Instruction& loop) const { return loops_.at(&loop).bound; }

  const analysis::Order order;

 private:
  struct Loop {
    bool is_counted = false;
    std::optional<int64_t> bound;
  };
  // What is known of a value that is not linear.
  struct Facts {
    uint64_t varies = 0;           // a bit for each enclosing loop in which it may change, outermost lowest
    bool is_hoistable = true;      // the function's body could compute it
    bool is_repeatable = true;     // the backward sweep could compute it from its operands
    bool is_free = true;           // and from no tape of its own region
    bool reads_temporary = false;  // it comes from a buffer that the function fills
  };

  void note_writes();
  void survey(ir::RegionId region, int64_t capacity);
  void survey_loop(const ir::Instruction& loop, int64_t capacity);
  void survey_result(const ir::Instruction& instruction);
  bool is_overwritten(const ir::Instruction& load) const;
  uint64_t loops_that_write(ir::ValueId buffer) const;
  std::optional<int64_t> most_trips(const ir::Instruction& loop) const;

  bool plan(ir::RegionId region);
  void need(ir::ValueId value);
  void choose_tapes(ir::RegionId region);
  Tape tape_for(ir::ValueId value) const;

  const ir::Module& module_;
  const ir::Function& function_;
  const Activity& linear_;
  bool has_heap_;
  analysis::Summaries summaries_;
  analysis::Aliases aliases_;
  llvm::DenseMap<ir::ValueId, const ir::Instruction*> last_writes_;  // by root
  llvm::DenseSet<std::pair<ir::ValueId, const ir::Instruction*>> written_within_;
  std::vector<const ir::Instruction*> nest_;
  llvm::DenseMap<const ir::Instruction*, Loop> loops_;
  IdVector<ir::ValueId, Facts> facts_;
  IdVector<ir::RegionId, llvm::SetVector<ir::ValueId>> needs_;
  llvm::DenseSet<const ir::Instruction*> swept_;
  llvm::MapVector<ir::ValueId, Tape> tapes_;
  llvm::SetVector<const ir::Instruction*> counted_;
};

}  // namespace scalyc::derive
