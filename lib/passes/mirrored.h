// Which buffers of a @gpu function the runtime must track, and how the host's own code uses them.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "scalyc/analysis/memory.h"

namespace scalyc::passes {

class Mirrored {
 public:
  // Its arguments are tracked, and the `seeds`, and whatever may stand in the place of any of those.
  Mirrored(const ir::Function& function, const analysis::Aliases& aliases, ir::ValueSpan seeds);

  bool contains(ir::ValueId buffer) const;
  // Whether the size of each is known, which it is not for what a call returns.
  bool is_known() const;
  // Those of the module's tables, in ascending order.
  ir::Values tables() const;

  // How the instruction and all within it use each tracked buffer that is defined before it, as SCALY_GPU_READS or
  // also SCALY_GPU_WRITES.
  std::vector<std::pair<ir::ValueId, int64_t>> uses(ir::InstructionId id) const;

 private:
  const ir::Function& function_;
  const analysis::Aliases& aliases_;
  llvm::DenseSet<ir::ValueId> roots_;
};

}  // namespace scalyc::passes
