#pragma once

#include "block_graph.h"

namespace scalyc::emit_llvm {

// A derivative works on all of its columns or rows at once, so most of its values wait on the stack. On a small CPU
// those loads and stores are half of the code. This tries a few orders, and gives the one that needs the fewest.
StepOrder order_with_fewest_spills(const BlockGraph& graph, unsigned registers);

}  // namespace scalyc::emit_llvm
