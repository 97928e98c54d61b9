// A form is the compile-time half of a value. It lets a value cross from one function or branch to another: the
// run-time half goes as a list of IR values, its leaves.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "value.h"

namespace scalyc::check {

struct Frame;

struct Form {
  enum class Kind : uint8_t { Nothing, Number, Tensor, Group, Sparse, Known };
  using Extents = llvm::SmallVector<std::optional<int64_t>, 2>;

  Kind kind = Kind::Nothing;
  Scalar element = Scalar::I64;
  Unit unit;
  std::shared_ptr<const Display> display;
  std::optional<ir::Bits> constant;
  bool is_weak = false;
  bool fits_any_unit = false;
  bool is_variable = false;
  Extents sizes;
  Extents strides;
  Group::Kind group = Group::Kind::Tuple;
  std::vector<Form> items;  // a sparse matrix has its values here
  Labels labels;
  std::shared_ptr<const ir::Pattern> pattern;
  Known known;

  // Visits it and every form within it.
  void for_each(llvm::function_ref<void(Form&)> visit);
  bool has_fixed_size() const;
};

Form form_of(const Frame& frame, const Value& value);

// The value's leaves, once it is converted to a form that is its own or a join with its own.
Values leaves_of(Frame& frame, const Value& value, const Form& form);
// Asks for each leaf in turn.
Value instantiate(Frame& frame, const Form& form, llvm::function_ref<ValueId(ir::Type)> next_leaf);
Value instantiate(Frame& frame, const Form& form, ValueSpan leaves);
llvm::SmallVector<ir::Type> leaf_types(Frame& frame, const Form& form);

// The narrowest form that holds both. `role` says what they are, as in "the two branches", if there is none.
Form join(Frame& frame, const Form& a, const Form& b, std::string_view role);
// Widens the types of numbers to those in `other`, where that has numbers too.
Form widen(Form form, const Form& other);

// Appends text that is equal for equal forms. It holds addresses, so it must not order any output.
void append_key(const Frame& frame, const Form& form, std::string& key);
bool is_same(const Frame& frame, const Form& a, const Form& b);

// For messages: "an Int", "Length", "a tensor of shape (2, 3)".
std::string describe(const Frame& frame, const Form& form);
std::string describe(const Frame& frame, const Value& value);
std::string describe_shape(const Form::Extents& sizes);
std::string describe_shape(const Frame& frame, ValueSpan sizes);

}  // namespace scalyc::check
