#pragma once

#include <optional>

#include "frame.h"

namespace scalyc::check {

// With --blas: a product of float matrices or vectors that may be large, as a call of one of Module::matrix_products.
// The inner sizes agree.
std::optional<Tensor> product_for_blas(Frame& frame, const Tensor& a, const Tensor& b);

}  // namespace scalyc::check
