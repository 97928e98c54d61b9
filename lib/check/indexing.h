// Elements, slices and gathers, as values and as the targets of assignments.
#pragma once

#include "tensors.h"

namespace scalyc::check {

// A part of a tensor: a view, which has rank 0 for one element, or the rows of one that a tensor of indices picks.
struct Place {
  Tensor view;
  std::optional<Tensor> rows;
};

// Evaluates the subscripts, and checks their bounds.
Place locate(Frame& frame, const Tensor& base, const std::vector<syntax::Subscript>& subscripts);
// The index is trusted.
Place row_of(Frame& frame, const Tensor& base, ValueId index);

// Of a tensor with a constant number of them.
std::vector<Value> rows_of(Frame& frame, const Tensor& tensor);

Value read_place(Frame& frame, const Place& place);
// As if the value were computed first, even where it reads the place.
void write_place(Frame& frame, const Place& place, const Operand& value);

}  // namespace scalyc::check
