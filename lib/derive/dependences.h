// Which elements of the variable each value may depend on, where the arguments decide loops and indices.
#pragma once

#include <vector>

#include "scalyc/derive/sparse.h"

namespace scalyc::derive {

// Its first nodes are the variable's elements. A tangent depends on tangents, and any other float on floats.
struct Dependences {
  using Node = uint32_t;
  struct Product {
    Node result;
    Node tangent;
    Node factor;
  };
  std::vector<llvm::SmallVector<Node, 2>> sources;
  std::vector<Product> products;
  std::vector<std::optional<Node>> outputs;
};

// The function takes the request's parameters and then the variable's tangent, and gives the output's tangent. It is
// inlined and has no Copy. Throws TooLarge.
Dependences find_dependences(const ir::Module& module, const ir::Function& function, const Request& request);

}  // namespace scalyc::derive
