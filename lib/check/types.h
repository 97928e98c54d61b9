// Type annotations: what they ask for, and making a value fit.
#pragma once

#include "frame.h"

namespace scalyc::check {

struct TypeSpec {
  enum class Kind : uint8_t { Any, Number, Tensor, Tuple, Record };

  Kind kind = Kind::Any;
  std::optional<Scalar> element;
  std::optional<units::Dimension> dimension;
  units::Rotation rotation = units::Rotation::None;
  Values sizes;  // none for `_`
  bool column_major = false;
  std::shared_ptr<const ir::Pattern> pattern;  // of a sparse matrix; the rest then describes its values
  std::vector<TypeSpec> items;
  Labels labels;
  std::string_view written;
  // What a number's type says about the elements of a tensor: `Length` leaves their width open, and `f32` their unit.
  bool states_element = true;
  bool states_unit = true;
};

// What a Tensor holds if it does not say.
enum class Unstated : uint8_t { Anything, PlainFloats };

TypeSpec resolve_type(Frame& frame, const syntax::Type& type, Unstated unstated = Unstated::Anything);
TypeSpec resolve_type(Frame& frame, const TypeName& name);

// Converts the value, or throws at its span. `role` names it, as in "argument 'x'".
Value coerce(Frame& frame, const Operand& operand, const TypeSpec& type, std::string_view role);

// The form of the type's values. What it leaves open is a Float, an unknown unit or a run-time size.
Form form_of(Frame& frame, const TypeSpec& type);
bool is_complete(const TypeSpec& type);

}  // namespace scalyc::check
