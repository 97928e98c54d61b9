// A value as its parts: the numbers and tensors in its tuples, records and sparse matrices.
#pragma once

#include "tensors.h"

namespace scalyc::check {

std::vector<Value> parts_of(const Value& value);
Value map_parts(Value value, llvm::function_ref<Value(const Value&)> change);
// With the same structure as `like`.
Value from_parts(const Value& like, llvm::ArrayRef<Value> parts);

// Each of these takes one part.
Scalar element_of(const Value& part);
Values sizes_of(const Value& part);
Value with_unit(Value part, Unit unit);
// A tensor comes out stored and contiguous.
Value with_element(Frame& frame, const Value& part, Scalar element);
Value zero_like(Frame& frame, const Value& part);

}  // namespace scalyc::check
