// Which of a region's instructions must come before which.
#pragma once

#include "scalyc/analysis/memory.h"

namespace scalyc::passes {

// Nodes are numbered as the region's instructions stand.
struct DependenceNode {
  const ir::Instruction* instruction;
  llvm::SmallVector<uint32_t, 3> sources;  // each once
  llvm::SmallVector<uint32_t, 3> users;
  bool is_ordered = false;  // it keeps its place among the others that are
};
using DependenceGraph = std::vector<DependenceNode>;

// Each gives the nodes in a new order.
std::vector<uint32_t> order_for_latency(const ir::Function& function, const DependenceGraph& graph);
std::vector<uint32_t> order_for_registers(const ir::Function& function, const DependenceGraph& graph,
                                          int64_t registers);

}  // namespace scalyc::passes
