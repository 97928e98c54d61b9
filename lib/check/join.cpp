// Where two values meet: in a var, a conditional or a function's result.
#include <llvm/ADT/STLExtras.h>

#include "form.h"
#include "frame.h"
#include "numbers.h"
#include "scalyc/ir/evaluate.h"

namespace scalyc::check {
namespace {

using Kind = Form::Kind;

void change_type(Form& number, Scalar type, bool is_weak) {
  if (number.constant && number.element != type)
    number.constant = ir::evaluate(Op::Convert, number.element, type, *number.constant);
  number.element = type;
  number.is_weak = is_weak;
}

// Gives both numbers the wider type.
void match_types(Form& a, Form& b) {
  bool has_strong = (ir::is_float(a.element) && !a.is_weak) || (ir::is_float(b.element) && !b.is_weak);
  auto strength = [&](const Form& number) { return number.is_weak && has_strong ? Scalar::F32 : number.element; };
  Scalar type = wider(strength(a), strength(b));
  bool is_weak = !has_strong && ir::is_float(type);
  change_type(a, type, is_weak);
  change_type(b, type, is_weak);
}

Form::Extents common(const Form::Extents& a, const Form::Extents& b) {
  Form::Extents result;
  for (auto [x, y] : llvm::zip_equal(a, b)) result.push_back(x == y ? x : std::nullopt);
  return result;
}

bool have_one_structure(const Form& a, const Form& b) {
  if (a.kind != b.kind || a.group != b.group || a.items.size() != b.items.size()) return false;
  if (a.labels && *a.labels != *b.labels) return false;
  if (a.pattern && *a.pattern != *b.pattern) return false;
  return (a.element == Scalar::Bool) == (b.element == Scalar::Bool) || a.kind == Kind::Number;
}

}  // namespace

Form join(Frame& frame, const Form& a, const Form& b, std::string_view role) {
  auto mismatch = [&](ErrorKind kind) {
    return ModelError(
        frame.error(kind, "{} must agree, but one is {} and another {}", role, describe(frame, a), describe(frame, b)));
  };
  if (!have_one_structure(a, b)) throw mismatch(ErrorKind::Type);
  if (a.sizes.size() != b.sizes.size()) throw mismatch(ErrorKind::Shape);
  if (a.known && !is_same(frame, a, b))
    throw ModelError(frame.error(ErrorKind::Type, "{} cannot be chosen at run time", describe(frame, a))
                         .hint("use each in its own branch of an if"));

  Form result = a;
  result.display = nullptr;
  if (a.fits_any_unit)
    result.unit = b.unit;
  else if (!b.fits_any_unit && !frame.units().unify(a.unit, b.unit))
    throw mismatch(ErrorKind::Unit);
  result.fits_any_unit = a.fits_any_unit && b.fits_any_unit;
  result.is_variable |= b.is_variable;
  if (a.kind == Kind::Number) {
    Form other = b;
    match_types(result, other);
    if (result.constant != other.constant) result.constant.reset();
  } else if (a.kind == Kind::Tensor) {
    result.element = wider(a.element, b.element);
    result.sizes = common(a.sizes, b.sizes);
    // A conversion makes a contiguous copy, whatever the strides were.
    bool keeps_strides = a.strides.size() == b.strides.size() && a.element == b.element;
    if (keeps_strides)
      result.strides = common(a.strides, b.strides);
    else if (!a.strides.empty() || !b.strides.empty())
      result.strides = Form::Extents(a.sizes.size());
  }
  for (auto [item, other] : llvm::zip_equal(result.items, b.items)) item = join(frame, item, other, role);
  return result;
}

Form widen(Form form, const Form& other) {
  if (!have_one_structure(form, other)) return form;
  if (form.kind == Kind::Number && form.element != Scalar::Bool) {
    Form copy = other;
    match_types(form, copy);
  }
  for (auto [item, other_item] : llvm::zip_equal(form.items, other.items)) item = widen(std::move(item), other_item);
  return form;
}

}  // namespace scalyc::check
