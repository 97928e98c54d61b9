// Operators on whole values: numbers, tensors and records.
#pragma once

#include "frame.h"

namespace scalyc::check {

// At the frame's position. An error labels both operands.
Value binary(Frame& frame, syntax::Operator op, const Operand& a, const Operand& b);
Value unary(Frame& frame, syntax::Operator op, const Operand& a);
// A tensor of Bools.
bool is_mask(const Value& value);
// `and` or `or`, element by element.
Value combine_masks(Frame& frame, syntax::Operator op, const Value& mask, const Operand& other);

// A record's numbers in SI, in field order, as a plain vector. A number or a tensor counts as its own record.
Tensor flatten_record(Frame& frame, const Operand& record);
// The reverse, for a form of fixed size.
Value unflatten_record(Frame& frame, const Form& form, const Tensor& numbers);
// Throws unless the form has only floats and fixed sizes.
int64_t flat_size(Frame& frame, const Form& form);

}  // namespace scalyc::check
