// Tensors as views and formulas. A formula runs in the loop of whatever uses it, so expressions need no temporaries.
#pragma once

#include "numbers.h"

namespace scalyc::check {

using ElementFunction = std::function<Number(const Numbers&)>;

const Tensor& expect_tensor(Frame& frame, const Operand& operand, std::string_view role);

ValueId element_count(Frame& frame, ValueSpan sizes);
// With a MemoryError for a count that no memory could hold.
ValueId checked_count(Frame& frame, ValueSpan sizes);
Values strides_of(Frame& frame, const Tensor& tensor);
// Leaves out the strides if they are those of a contiguous tensor.
Tensor make_view(Frame& frame, const Tensor& base, ValueId offset, Values sizes, Values strides);
// The same address, with the promise of how many elements it has if that is known.
ValueId bounded_buffer(Frame& frame, const Tensor& tensor);
// The run of its buffer's indices that holds a view: the lowest, and how many.
std::pair<ValueId, ValueId> reach_of(Frame& frame, const Tensor& view);
Tensor allocate(Frame& frame, Scalar element, Unit unit, Values sizes);
Tensor make_formula(Scalar element, Unit unit, Values sizes, Formula formula);
// What a formula reads if it looks at `tensor` in any order.
std::vector<Formula::Read> scattered_reads(const Tensor& tensor);

bool takes_flat_index(const Tensor& tensor);
// Each takes an index for each axis, or one row-major index. They are trusted.
ValueId element_at(Frame& frame, const Tensor& tensor, ValueSpan indices);
Number number_at(Frame& frame, const Tensor& tensor, ValueSpan indices);
ValueId offset_of(Frame& frame, const Tensor& tensor, ValueSpan indices);

// Always into a fresh contiguous buffer.
Tensor copy_of(Frame& frame, const Tensor& tensor);
// A formula is computed into a buffer; a view stays as it is.
Tensor stored(Frame& frame, Tensor tensor);
Value stored(Frame& frame, Value value);

// The two have one shape and element type, and do not overlap other than element for element.
void write_elements(Frame& frame, const Tensor& target, const Tensor& source);

// As `cast` does.
Tensor convert_elements(Frame& frame, Tensor tensor, Scalar element);
Values broadcast_sizes(Frame& frame, ValueSpan a, ValueSpan b);
// The sizes are a broadcast of its own.
Tensor broadcast(Frame& frame, const Tensor& tensor, ValueSpan sizes);
Tensor filled(Frame& frame, const Number& number, Values sizes);
// A compile-time ShapeError if both are constants, else a run-time one.
void require_same_size(Frame& frame, ValueId a, ValueId b, llvm::function_ref<std::string()> message);

// Applies a function of numbers to numbers and tensors, with broadcasting. It may be called again later.
Value elementwise(Frame& frame, llvm::ArrayRef<Value> operands, const ElementFunction& function);

// In layout.cpp.
Tensor transpose(Frame& frame, const Tensor& tensor);
Tensor reshape(Frame& frame, const Tensor& tensor, Values sizes);
Tensor flattened(Frame& frame, const Tensor& tensor);
Tensor stack(Frame& frame, llvm::ArrayRef<Operand> parts, int64_t axis);
Tensor concat(Frame& frame, llvm::ArrayRef<Operand> parts, int64_t axis);
// Counts a negative axis from the end.
size_t checked_axis(Frame& frame, int64_t axis, size_t rank);

}  // namespace scalyc::check
