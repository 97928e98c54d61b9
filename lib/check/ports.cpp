#include "ports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Alignment.h>

#include "checker.h"
#include "operators.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

bool is_record(const Form& form) { return form.kind == Form::Kind::Group && form.group == Group::Kind::Record; }

Scalar element_of(const Frame& frame, const Form& form) { return form.is_weak ? frame.float_type() : form.element; }

// Lists the leaves with their offsets in a C struct, in which a nested record is a nested struct.
class StructLayout {
 public:
  StructLayout(Frame& frame, ir::Port& port) : frame_(frame), port_(port) {}

  // Gives the bytes so far.
  int64_t add(const Form& form) {
    align_for(form);
    if (is_record(form)) {
      for (auto [name, field] : llvm::zip_equal(*form.labels, form.items)) {
        path_.emplace_back(name);
        add(field);
        path_.pop_back();
      }
    } else {
      add_leaf(form);
    }
    align_for(form);
    return end_;
  }

 private:
  int64_t alignment_of(const Form& form) const {
    int64_t widest = is_record(form) ? 1 : size_in_bytes(element_of(frame_, form));
    for (const Form& field : form.items) widest = std::max(widest, alignment_of(field));
    return widest;
  }

  void align_for(const Form& form) { end_ = static_cast<int64_t>(llvm::alignTo(end_, alignment_of(form))); }

  void add_leaf(Form form) {
    if (form.kind != Form::Kind::Number && form.kind != Form::Kind::Tensor)
      frame_.fail(ErrorKind::Export, "{}'{}' is {}, but C can pass only numbers, tensors and records",
                  path_.empty() ? "" : "a field of ", port_.name, describe(frame_, form));
    if (!path_.empty() && llvm::is_contained(form.sizes, std::nullopt))
      frame_.fail(ErrorKind::Export, "the shape of field '{}' of '{}' must be known at compile time, but it is {}",
                  path_.back(), port_.name, describe_shape(form.sizes));
    ir::Leaf leaf{.path = path_,
                  .unit = units::si_unit(frame_.units().dimension(form.unit)),
                  .offset = end_,
                  .element = element_of(frame_, form)};
    for (std::optional<int64_t>& size : form.sizes) leaf.shape.push_back(*(size = size.value_or(0)));
    // C has no empty arrays.
    end_ += std::max<int64_t>(flat_size(frame_, form), 1) * size_in_bytes(leaf.element);
    port_.leaves.push_back(std::move(leaf));
  }

  Frame& frame_;
  ir::Port& port_;
  std::vector<std::string> path_;
  int64_t end_ = 0;
};

ValueId add_parameter(Frame& frame, ir::Type type, std::string_view name) {
  ValueId parameter = frame.builder.parameter(type);
  frame.function.values[parameter].name = name;
  return parameter;
}

Values constant_sizes(Frame& frame, const Form& form) {
  Values sizes;
  for (std::optional<int64_t> size : form.sizes) sizes.push_back(frame.integer(*size));
  return sizes;
}

Tensor add_buffer(Frame& frame, Scalar element, Values sizes, bool column_major, std::string_view name = {}) {
  Tensor tensor{.element = element, .sizes = std::move(sizes)};
  tensor.buffer = add_parameter(frame, ir::Type::buffer(element), name);
  if (!column_major) return tensor;
  Values strides = strides_of(frame, tensor);
  strides.back() = tensor.sizes[tensor.rank() - 2];
  strides[tensor.rank() - 2] = frame.integer(1);
  return make_view(frame, tensor, frame.integer(0), tensor.sizes, strides);
}

Value read_leaf(Frame& frame, const Form& form, Values sizes, bool column_major, std::string_view name) {
  Tensor tensor = add_buffer(frame, form.element, std::move(sizes), column_major, name);
  tensor.unit = form.unit;
  if (form.kind == Form::Kind::Tensor) return tensor;
  return Number{frame.builder.load(tensor.buffer, frame.integer(0)), form.element, form.unit};
}

Value read_fields(Frame& frame, const Form& form, std::string_view name) {
  if (!is_record(form)) return read_leaf(frame, form, constant_sizes(frame, form), false, name);
  Group record{.kind = form.group, .labels = form.labels};
  for (auto [label, field] : llvm::zip_equal(*form.labels, form.items))
    record.items.push_back(read_fields(frame, field, label));
  return record;
}

void write_leaves(Frame& frame, const Value& value, bool column_major, std::string_view name = {}) {
  if (const auto* record = value.as<Group>()) {
    for (auto [label, field] : llvm::zip_equal(*record->labels, record->items))
      write_leaves(frame, field, false, label);
  } else if (const auto* source = value.as<Tensor>()) {
    Tensor target = add_buffer(frame, source->element, source->sizes, column_major, name);
    if (!source->formula && source->strides.empty() && target.strides.empty())
      frame.builder.copy(target.buffer, source->buffer, element_count(frame, source->sizes));
    else
      write_elements(frame, target, *source);
  } else {
    Number number = strong(frame, *value.as<Number>());
    frame.builder.store(add_parameter(frame, ir::Type::buffer(number.type), name), frame.integer(0), number.id);
  }
}

}  // namespace

ir::Port make_port(Frame& frame, std::string_view name, const Form& form, bool column_major) {
  ir::Port port{
      .name = std::string(name),
      .pattern = form.pattern,
      .column_major = (column_major || frame.checker.options.column_major_matrices) && form.sizes.size() >= 2};
  int64_t bytes = StructLayout(frame, port).add(form.pattern ? form.items[0] : form);
  if (port.leaves.empty()) frame.fail(ErrorKind::Export, "'{}' is a record with no numbers in it", name);
  port.element = port.leaves.front().element;
  port.is_struct = is_record(form) && llvm::any_of(port.leaves, [&](const ir::Leaf& leaf) {
                     return leaf.element != port.element || !ir::is_float(leaf.element);
                   });
  if (port.is_struct) {
    port.element = Scalar::U8;
    port.size = bytes;
    return port;
  }
  for (ir::Leaf& leaf : port.leaves) leaf.offset = std::exchange(port.size, port.size + leaf.size());
  return port;
}

Value read_input(Frame& frame, const ir::Port& port, const Form& form, ValueSpan sizes) {
  if (port.is_by_value) return Number{frame.builder.parameter(form.element), form.element, form.unit};
  if (port.is_struct) return read_fields(frame, form, {});
  if (port.pattern) return Sparse{port.pattern, std::get<Tensor>(read_fields(frame, form.items[0], {}))};
  if (!is_record(form)) return read_leaf(frame, form, Values(sizes), port.column_major, {});
  return unflatten_record(frame, form, add_buffer(frame, port.element, {frame.integer(port.size)}, false));
}

void write_output(Frame& frame, const ir::Port& port, const Value& result) {
  if (const auto* matrix = result.as<Sparse>())
    write_leaves(frame, matrix->values, false);
  else if (port.is_record() && !port.is_struct)
    write_leaves(frame, flatten_record(frame, {result, frame.span}), false);
  else
    write_leaves(frame, result, port.column_major);
}

}  // namespace scalyc::check
