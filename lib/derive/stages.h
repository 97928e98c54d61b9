// A stage is a run of instructions with no control flow. Its dynamic arithmetic is one kernel.
#pragma once

#include "binding_times.h"
#include "dataflow.h"

namespace scalyc::derive {

// Run as: the steps in order, then the kernel, then the stores, then the control instruction.
struct Stage {
  std::vector<const ir::Instruction*> steps;  // static instructions, and loads
  KernelId kernel;                            // none if the stage only moves values
  ir::Values inputs;
  ir::Values outputs;
  std::vector<std::pair<ir::ValueId, ir::ValueId>> forwarded;  // loads of what the stage itself stores
  std::vector<const ir::Instruction*> stores;
  const ir::Instruction* control = nullptr;
};

using Stages = IdVector<ir::RegionId, std::vector<Stage>>;

// Adds the kernels to the dataflow.
Stages cut_into_stages(ir::Module& module, const ir::Function& function, Dataflow& dataflow);

}  // namespace scalyc::derive
