#pragma once

#include "dataflow.h"

namespace scalyc::derive {

// Turns a dataflow back into IR: a function with the parameters of `original` that gives the outputs in a buffer.
// Its code has each kernel once. Indices are arithmetic where they form such a sequence, and tables elsewhere.
ir::Function emit_loops(ir::Module& module, const ir::Function& original, Dataflow dataflow, std::vector<Ref> outputs,
                        ir::Scalar type);

}  // namespace scalyc::derive
