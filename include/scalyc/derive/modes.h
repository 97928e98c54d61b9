// Forward and reverse mode, through any control flow and memory. What they emit can be differentiated again.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::derive {

struct Argument {
  ir::ValueId value;
  // A buffer has `count` indices, from `first` on. In a variable the first is 0.
  ir::ValueId first;
  ir::ValueId count;
  bool is_variable = false;
  ir::ValueId direction;  // of a variable, in forward mode
};

// A call, in terms of the caller's values.
struct Call {
  ir::FunctionId function;
  std::vector<Argument> arguments;
  Span span;               // where the derivative is asked for
  bool has_heap = true;    // without one, a loop that has no bound is replayed
  bool is_silent = false;  // leaves out the function's prints
};

// Each of these emits the call's derivative at the insertion point, and may throw ModelError.

// Gives the tangent of each result, or the result itself if it holds no floats.
ir::Values forward(ir::Builder& builder, const Call& call);
// For a function with one result, a float. Gives that, and then the gradient for each variable.
ir::Values reverse(ir::Builder& builder, const Call& call);

// Throws a TypeError at the write.
void forbid_writes_to_arguments(const ir::Module& module, ir::FunctionId function, Span request);

}  // namespace scalyc::derive
