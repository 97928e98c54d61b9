// The chain rule between instances. Each kernel is differentiated once, and the instances' blocks are joined by
// eliminating the results that link them.
#pragma once

#include "dataflow.h"
#include "kernel_derivatives.h"
#include "scalyc/derive/patterns.h"
#include "scalyc/derive/sparse.h"

namespace scalyc::derive {

struct Nonzero {
  Entry entry;
  Ref value;
};

// Extends the dataflow to compute them.
std::vector<Nonzero> chain_derivatives(const Differentiation& context, const Request& request, Dataflow& dataflow,
                                       llvm::ArrayRef<Ref> outputs);

}  // namespace scalyc::derive
