#pragma once

#include "dataflow.h"
#include "scalyc/derive/sparse.h"

namespace scalyc::derive {

// Runs only the index arithmetic of a prepared function, and records which values each stage reads. Gives what the
// function leaves in its last parameter. Throws ModelError if a static check fails.
std::vector<Ref> trace(ir::Module& module, const ir::Function& function, const Request& request, uint64_t most_steps,
                       Dataflow& dataflow);

}  // namespace scalyc::derive
