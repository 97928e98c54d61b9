// From a task, which runs a range of a loop's iterations, to the function that one GPU thread runs.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::passes {

// A task's parameters start with (low, high, on threads?). A kernel has no use for the third.
constexpr size_t task_header_size = 3;

// Null if the task has none left.
const ir::Instruction* loop_of(const ir::Function& task);
// The loop over a chunk's own iterations, if that is a loop over chunks.
const ir::Instruction* chunk_of(const ir::Function& task);

// Adds the kernel's function to the module, or gives why there can be none.
std::variant<ir::Kernel, std::string> make_kernel(ir::Module& module, const ir::Function& task);

}  // namespace scalyc::passes
