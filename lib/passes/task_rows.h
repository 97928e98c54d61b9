// Which of a task's buffers it uses row by row, so that a GPU with some of the iterations needs only their rows.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::passes {

// For each of the call's arguments, builds the size in bytes of its rows, such that iteration i touches only row i.
// That is 0 where there is no such size.
ir::Values row_sizes(ir::Builder& builder, const ir::Function& task, ir::ValueSpan arguments);

}  // namespace scalyc::passes
