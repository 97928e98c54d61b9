// A dense block is a group of loops that does much work between a few inputs and a few outputs, as a network's layers
// do. To follow it element by element would unroll it, so it becomes one operation with its own derivatives.
#pragma once

#include "scalyc/ir/module.h"

namespace scalyc::derive {

// Replaces each by a call of a pure function, which gives floats. It takes floats, and those of the function's own
// buffer parameters that are neither the first nor the last.
void outline_dense_blocks(ir::Module& module, ir::Function& function);

// No function of a model has this name.
constexpr std::string_view dense_block_name = "dense block";
inline bool is_dense_block(const ir::Function& callee) { return callee.name == dense_block_name; }

}  // namespace scalyc::derive
