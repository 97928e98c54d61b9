#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::passes {

// Calls a function whose checks are lowered, and gives its status. If it takes a heap, it gets a fresh one that lasts
// as long as the call. The arguments may stop short of that.
ir::ValueId call_with_own_heap(ir::Builder& builder, ir::FunctionId function, ir::Values arguments);

}  // namespace scalyc::passes
