#pragma once

#include "scalyc/derive/sparse.h"

namespace scalyc::derive {

// From the function's flow of values, where what is not known at compile time may be anything. Throws TooLarge.
ir::Pattern explore_pattern(ir::Module& module, const Request& request);

// For what cannot be traced: a forward pass for each set of columns that share no row. Throws TooLarge.
SparseDerivative derive_by_colouring(ir::Module& module, const Request& request);

}  // namespace scalyc::derive
