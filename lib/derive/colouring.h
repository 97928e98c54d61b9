#pragma once

#include "scalyc/derive/sparse.h"

namespace scalyc::derive {

// For what cannot be traced: a forward pass for each set of columns that share no row. Throws TooLarge.
SparseDerivative derive_by_colouring(ir::Module& module, const Request& request);

}  // namespace scalyc::derive
