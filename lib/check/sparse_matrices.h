// Sparse matrices, whose patterns are worked out at compile time. The values of a batch have leading axes.
#pragma once

#include "tensors.h"

namespace scalyc::check {

using SharedPattern = std::shared_ptr<const ir::Pattern>;

// Equal patterns become one, so that forms can tell them apart by address.
SharedPattern intern_pattern(Frame& frame, SharedPattern pattern);

// The nonzeros of a matrix that is a compile-time constant.
Sparse sparse_constant(Frame& frame, const Operand& matrix);
// The same matrix, stored by a pattern that has all its entries. None if it lacks one.
std::optional<Sparse> with_pattern(Frame& frame, const Sparse& matrix, const SharedPattern& pattern);
Tensor to_dense(Frame& frame, const Sparse& matrix);
Sparse transpose(Frame& frame, const Sparse& matrix);
Values sparse_shape(Frame& frame, const Sparse& matrix);

// At least one operand is sparse. None if the operator does not apply.
std::optional<Value> sparse_arithmetic(Frame& frame, syntax::Operator op, const Value& a, const Value& b);

// Makes a batch.
Sparse stack_sparse(Frame& frame, llvm::ArrayRef<Operand> matrices);

}  // namespace scalyc::check
