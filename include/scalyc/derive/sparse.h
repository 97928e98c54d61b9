// Sparse first and second derivatives that keep the function's loops.
#pragma once

#include <memory>

#include "scalyc/ir/module.h"

namespace scalyc::derive {

enum class Triangle : uint8_t { Full, Upper, Lower };

struct Request {
  // It gives one buffer of floats, and writes to none of its parameters.
  ir::FunctionId function;
  // For each parameter that is a buffer, the indices that it has. The first is the variable: a vector of floats.
  std::vector<ir::Range> extents;
  int64_t output_size = 0;  // 1 for a Hessian
  bool second_order = false;
  Triangle triangle = Triangle::Full;
  ir::Layout layout = ir::Layout::Csc;
  ir::Flags float_flags;
  Span span;  // where the derivative is asked for
  bool has_heap = true;

  int64_t column_count() const { return extents[0].high + 1; }
  int64_t row_count() const { return second_order ? column_count() : output_size; }
};

struct SparseDerivative {
  ir::FunctionId function;  // has the same parameters, and gives a buffer of the stored values
  std::shared_ptr<const ir::Pattern> pattern;
};

// May throw ModelError.
SparseDerivative sparse_derivative(ir::Module& module, const Request& request);

// Likewise, but it gives the whole matrix by rows. None unless the function is short enough to follow step by step.
ir::FunctionId small_dense_derivative(ir::Module& module, const Request& request);

}  // namespace scalyc::derive
