// Sums and their kin, in the order that the language fixes.
#pragma once

#include "tensors.h"

namespace scalyc::check {

enum class Reduction : uint8_t { Sum, Product, Min, Max, ArgMin, ArgMax, Any, All };

// Along one axis, or over all elements.
Value reduce(Frame& frame, Reduction kind, const Tensor& tensor, std::optional<size_t> axis = {});
Value matrix_product(Frame& frame, const Tensor& a, const Tensor& b);

}  // namespace scalyc::check
