#pragma once

#include "scalyc/ir/module.h"

namespace scalyc::derive {

// Turns a linearised function into its gradient.
// `function` gives some values and then a tangent. Its parameters from `first_tangent` on are tangents, each buffer
// being followed by its count; no branch or loop chooses such a buffer. The gradient takes the same parameters less the
// tangents, and gives those values and then an adjoint for each tangent.
ir::Function transpose(ir::Module& module, ir::Function function, size_t first_tangent, ir::Flags float_flags,
                       bool has_heap);

}  // namespace scalyc::derive
