#include "parts.h"

namespace scalyc::check {

Value map_parts(Value value, llvm::function_ref<Value(const Value&)> change) {
  if (value.is_numeric()) return change(value);
  if (auto* matrix = std::get_if<Sparse>(&value)) matrix->values = std::get<Tensor>(change(matrix->values));
  if (auto* group = std::get_if<Group>(&value))
    for (Value& item : group->items) item = map_parts(std::move(item), change);
  return value;
}

std::vector<Value> parts_of(const Value& value) {
  std::vector<Value> parts;
  map_parts(value, [&](const Value& part) { return parts.emplace_back(part); });
  return parts;
}

Value from_parts(const Value& like, llvm::ArrayRef<Value> parts) {
  return map_parts(like, [&](const Value&) { return parts.consume_front(); });
}

Scalar element_of(const Value& part) {
  return part.as<Number>() ? part.as<Number>()->type : part.as<Tensor>()->element;
}

Values sizes_of(const Value& part) { return part.as<Tensor>() ? part.as<Tensor>()->sizes : Values(); }

Value with_unit(Value part, Unit unit) {
  (part.as<Number>() ? std::get<Number>(part).unit : std::get<Tensor>(part).unit) = std::move(unit);
  return part;
}

Value with_element(Frame& frame, const Value& part, Scalar element) {
  if (const auto* number = part.as<Number>()) return Number{cast(frame, *number, element), element, number->unit};
  Tensor tensor = convert_elements(frame, *part.as<Tensor>(), element);
  return tensor.formula || !tensor.strides.empty() ? copy_of(frame, tensor) : tensor;
}

Value zero_like(Frame& frame, const Value& part) {
  Number zero{frame.builder.zero(element_of(part)), element_of(part)};
  return with_unit(part.as<Number>() ? Value(zero) : copy_of(frame, filled(frame, zero, sizes_of(part))), *part.unit());
}

}  // namespace scalyc::check
