#include "value.h"

namespace scalyc::check {

const Group* Value::as_group(Group::Kind kind) const {
  const auto* group = as<Group>();
  return group && group->kind == kind ? group : nullptr;
}

const Unit* Value::unit() const {
  if (const auto* number = as<Number>()) return &number->unit;
  const auto* tensor = as<Tensor>();
  return tensor ? &tensor->unit : nullptr;
}

Labels make_labels(std::vector<std::string_view> names, TypeName type) {
  return std::make_shared<const LabelList>(LabelList{std::move(names), type});
}

Value as_non_constant(Value value) {
  if (auto* number = std::get_if<Number>(&value)) number->is_variable = true;
  return value;
}

Value without_display(Value value) {
  if (auto* number = std::get_if<Number>(&value)) number->display = nullptr;
  if (auto* tensor = std::get_if<Tensor>(&value)) tensor->display = nullptr;
  if (auto* group = std::get_if<Group>(&value); group && group->kind == Group::Kind::Tuple)
    for (Value& item : group->items) item = without_display(std::move(item));
  return value;
}

}  // namespace scalyc::check
