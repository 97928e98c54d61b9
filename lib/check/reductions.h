// Sums and their kin, in the order that the language fixes.
#pragma once

#include "tensors.h"

namespace scalyc::check {

enum class Reduction : uint8_t { Sum, Product, Min, Max, ArgMin, ArgMax, Any, All };

// Takes a chunk's start and length, and the carried values.
using ChunkBody = llvm::function_ref<Values(ValueId, ValueId, ValueSpan)>;
// A loop over at most 256 chunks of 0..count, of which the first are one longer.
Values for_each_chunk(Frame& frame, ValueId count, ValueSpan initial, ChunkBody body);

// Along one axis, or over all elements.
Value reduce(Frame& frame, Reduction kind, const Tensor& tensor, std::optional<size_t> axis = {});
Value matrix_product(Frame& frame, const Tensor& a, const Tensor& b);

}  // namespace scalyc::check
