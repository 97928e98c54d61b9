#include "form.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include "frame.h"
#include "numbers.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

using Kind = Form::Kind;

Form::Extents extents_of(const Frame& frame, ValueSpan values) {
  Form::Extents extents;
  for (ValueId value : values) extents.push_back(frame.constant(value));
  return extents;
}

// A weak number that is no longer one constant has become a Float.
Scalar stored_type(const Frame& frame, const Form& number) {
  return number.is_weak && !number.constant ? frame.float_type() : number.element;
}

void append_tensor_leaves(Frame& frame, Tensor tensor, const Form& form, Values& leaves) {
  tensor = stored(frame, convert_elements(frame, std::move(tensor), form.element));
  leaves.push_back(bounded_buffer(frame, tensor));
  for (auto [size, extent] : llvm::zip_equal(tensor.sizes, form.sizes))
    if (!extent) leaves.push_back(size);
  if (form.strides.empty()) return;
  for (auto [stride, extent] : llvm::zip_equal(strides_of(frame, tensor), form.strides))
    if (!extent) leaves.push_back(stride);
}

void append_leaves(Frame& frame, const Value& value, const Form& form, Values& leaves) {
  size_t first = leaves.size();
  if (form.kind == Kind::Number && !form.constant)
    leaves.push_back(convert(frame, *value.as<Number>(), stored_type(frame, form)).id);
  if (form.kind == Kind::Tensor) append_tensor_leaves(frame, *value.as<Tensor>(), form, leaves);
  if (form.kind == Kind::Sparse) append_tensor_leaves(frame, value.as<Sparse>()->values, form.items[0], leaves);
  if (form.kind == Kind::Group)
    for (auto [item, item_form] : llvm::zip_equal(value.as<Group>()->items, form.items))
      append_leaves(frame, item, item_form, leaves);
  // With a promise of its size, a pass might copy what the host has of it.
  if (form.kind == Kind::Group && form.group == Group::Kind::Resident)
    leaves[first] = value.as<Group>()->items[0].as<Tensor>()->buffer;
}

template <class T>
void append_bytes(std::string& key, const T& plain) {
  static_assert(std::has_unique_object_representations_v<T>);
  key.append(reinterpret_cast<const char*>(&plain), sizeof(T));  // NOLINT(bugprone-sizeof-expression): pointers too
}

void append_text(std::string& key, std::string_view text) {
  append_bytes(key, text.size());
  key += text;
}

void append_choice(std::string& key, const Choice& choice) {
  append_text(key, std::visit([](const auto& which) { return fmt::format("{}", which); }, choice));
}

void append_static(std::string& key, const Static& thing) {
  append_bytes(key, thing.index());
  std::visit(Overloaded{
                 [&](const std::string& text) { append_text(key, text); },
                 [&](const Display& display) { append_text(key, display.text); },
                 [&](const Closure& closure) {
                   append_bytes(key, closure.function);
                   append_bytes(key, closure.scope);
                   append_bytes(key, closure.horizon);
                 },
                 [&](const Derivative& derivative) {
                   append_static(key, *derivative.function);
                   append_text(key, fmt::format("{}", derivative.wrt));
                   append_choice(key, derivative.of.value_or(""));
                   append_bytes(key, derivative.kind);
                   append_bytes(key, std::array{derivative.is_several, derivative.is_silent, derivative.is_source});
                   append_bytes(key, derivative.triangle);
                   append_bytes(key, derivative.layout);
                 },
                 [&](const Namespace& space) { append_bytes(key, space.scope); },
                 [&](const auto& pointers) { append_bytes(key, pointers); },
             },
             static_cast<const Static::variant&>(thing));
}

std::string_view describe_static(const Static& thing) {
  if (std::holds_alternative<std::string>(thing)) return "a string";
  if (std::holds_alternative<Display>(thing)) return "a unit";
  if (std::holds_alternative<TypeName>(thing)) return "a type";
  if (const auto* space = std::get_if<Namespace>(&thing)) return space->is_enum ? "an enum" : "a module";
  return "a function";
}

}  // namespace

void Form::for_each(llvm::function_ref<void(Form&)> visit) {
  visit(*this);
  for (Form& item : items) item.for_each(visit);
}

bool Form::has_fixed_size() const {
  return !llvm::is_contained(sizes, std::nullopt) && !llvm::is_contained(strides, std::nullopt) &&
         llvm::all_of(items, std::mem_fn(&Form::has_fixed_size));
}

Form form_of(const Frame& frame, const Value& value) {
  if (const auto* number = value.as<Number>())
    return {Kind::Number,
            number->type,
            number->unit,
            number->display,
            frame.function.bits(number->id),
            number->is_weak,
            fits_any_unit(frame, *number),
            number->is_variable};
  if (const auto* tensor = value.as<Tensor>())
    return {.kind = Kind::Tensor,
            .element = tensor->element,
            .unit = tensor->unit,
            .display = tensor->display,
            .sizes = extents_of(frame, tensor->sizes),
            .strides = extents_of(frame, tensor->strides)};
  if (const auto* group = value.as<Group>()) {
    Form form{.kind = Kind::Group, .group = group->kind, .labels = group->labels};
    form.items.reserve(group->items.size());
    for (const Value& item : group->items) form.items.push_back(form_of(frame, item));
    return form;
  }
  if (const auto* sparse = value.as<Sparse>())
    return {.kind = Kind::Sparse, .items = {form_of(frame, sparse->values)}, .pattern = sparse->pattern};
  const auto* thing = std::get_if<Known>(&value);
  return thing ? Form{.kind = Kind::Known, .known = *thing} : Form();
}

Values leaves_of(Frame& frame, const Value& value, const Form& form) {
  Values leaves;
  append_leaves(frame, value, form, leaves);
  return leaves;
}

Value instantiate(Frame& frame, const Form& form, llvm::function_ref<ValueId(ir::Type)> next_leaf) {
  switch (form.kind) {
    case Kind::Nothing: return {};
    case Kind::Known: return form.known;
    case Kind::Number: {
      Scalar type = stored_type(frame, form);
      ValueId id = form.constant ? frame.function.constant(type, *form.constant) : next_leaf(type);
      return Number{id, type, form.unit, form.is_weak && form.constant, form.display, form.is_variable};
    }
    case Kind::Tensor: {
      Tensor tensor{.element = form.element, .unit = form.unit, .display = form.display};
      tensor.buffer = next_leaf(ir::Type::buffer(form.element));
      for (auto size : form.sizes) tensor.sizes.push_back(size ? frame.integer(*size) : next_leaf(Scalar::I64));
      for (auto step : form.strides) tensor.strides.push_back(step ? frame.integer(*step) : next_leaf(Scalar::I64));
      return tensor;
    }
    case Kind::Sparse: return Sparse{form.pattern, std::get<Tensor>(instantiate(frame, form.items[0], next_leaf))};
    case Kind::Group: break;
  }
  Group group{.kind = form.group, .labels = form.labels};
  group.items.reserve(form.items.size());  // growing would copy each item, however deep
  for (const Form& item : form.items) group.items.push_back(instantiate(frame, item, next_leaf));
  return group;
}

Value instantiate(Frame& frame, const Form& form, ValueSpan leaves) {
  return instantiate(frame, form, [&](ir::Type) { return leaves.consume_front(); });
}

llvm::SmallVector<ir::Type> leaf_types(Frame& frame, const Form& form) {
  llvm::SmallVector<ir::Type> types;
  instantiate(frame, form, [&](ir::Type type) { return frame.builder.zero(types.emplace_back(type)); });
  return types;
}

void append_key(const Frame& frame, const Form& form, std::string& key) {
  append_bytes(key, std::array<uint8_t, 7>{static_cast<uint8_t>(form.kind), static_cast<uint8_t>(form.element),
                                           static_cast<uint8_t>(form.group), form.is_weak, form.fits_any_unit,
                                           form.constant.has_value(), form.constant && form.is_variable});
  append_bytes(key, form.constant.value_or(0));
  if (Unit unit = frame.units().resolve(form.unit); !unit.is_plain()) {
    key += 'u';
    append_bytes(key, unit.known);
    for (const Unit::Unknown& unknown : unit.unknowns) append_bytes(key += '?', unknown);
  }
  for (auto size : form.sizes) append_bytes(key += 'n', size.value_or(-1));
  for (auto stride : form.strides) append_bytes(key += 's', stride.value_or(INT64_MIN));
  if (form.labels) {
    append_bytes(key, form.labels->type.declaration);
    for (std::string_view label : *form.labels) append_text(key += 'l', label);
  }
  if (form.pattern) append_bytes(key += 'p', form.pattern.get());
  if (form.known) append_static(key += 'k', *form.known);
  for (const Form& item : form.items) append_key(frame, item, key += 'i');
  key += '.';
}

bool is_same(const Frame& frame, const Form& a, const Form& b) {
  std::array<std::string, 2> keys;
  append_key(frame, a, keys[0]);
  append_key(frame, b, keys[1]);
  return keys[0] == keys[1];
}

std::string describe_shape(const Form::Extents& sizes) {
  std::vector<std::string> parts;
  for (auto size : sizes) parts.push_back(size ? std::to_string(*size) : "_");
  return fmt::format("({})", fmt::join(parts, ", "));
}

std::string describe_shape(const Frame& frame, ValueSpan sizes) { return describe_shape(extents_of(frame, sizes)); }

std::string describe(const Frame& frame, const Form& form) {
  units::Dimension dimension = frame.units().dimension(form.unit);
  switch (form.kind) {
    case Kind::Nothing: return "nothing";
    case Kind::Known: return std::string(describe_static(*form.known));
    case Kind::Sparse: return "a sparse matrix";
    case Kind::Number:
      if (!dimension.is_plain()) return units::describe(dimension);
      if (form.element == Scalar::Bool) return "a Bool";
      return ir::is_float(form.element) ? "a Float" : "an Int";
    case Kind::Tensor:
      return fmt::format("a tensor of {} with shape {}",
                         dimension.is_plain() ? std::string(name_of(form.element)) : units::describe(dimension),
                         describe_shape(form.sizes));
    case Kind::Group: break;
  }
  if (form.group == Group::Kind::Tuple) return fmt::format("a tuple of {}", form.items.size());
  if (form.group == Group::Kind::Record) return fmt::format("a record ({})", fmt::join(*form.labels, ", "));
  if (form.group == Group::Kind::Resident) return "a tensor on the GPU";
  return form.group == Group::Kind::Formatted ? "a string" : "a function";
}

std::string describe(const Frame& frame, const Value& value) { return describe(frame, form_of(frame, value)); }

}  // namespace scalyc::check
