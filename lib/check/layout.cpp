// Tensors that are rearrangements of others.
#include <llvm/ADT/STLExtras.h>

#include "checker.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

// A literal with more constants than this is copied from a table.
constexpr size_t most_stored_constants = 16;

// The parts as tensors of one element type and unit. A number has rank 0.
std::vector<Tensor> unify_parts(Frame& frame, llvm::ArrayRef<Operand> parts) {
  std::optional<Form> common;
  for (const Operand& part : parts) {
    if (!part.value.is_numeric()) fail_expected(frame, part, "a tensor's element", "a number or a tensor");
    Form form = form_of(frame, part.value);
    form.kind = Form::Kind::Number;
    form.sizes = form.strides = {};
    Span whole = std::exchange(frame.span, part.span);
    common = common ? join(frame, *common, form, "a tensor's elements") : form;
    frame.span = whole;
  }
  Scalar element = common->is_weak ? frame.float_type() : common->element;
  Unit unit = common->fits_any_unit ? frame.units().fresh() : common->unit;
  std::vector<Tensor> tensors;
  for (const Operand& part : parts) {
    const auto* number = part.value.as<Number>();
    tensors.push_back(number ? filled(frame, {cast(frame, *number, element), element, unit}, {})
                             : convert_elements(frame, *part.value.as<Tensor>(), element));
    tensors.back().unit = unit;
  }
  return tensors;
}

// All sizes must agree but that of `free_axis`.
void require_same_shapes(Frame& frame, llvm::ArrayRef<Tensor> tensors, std::optional<size_t> free_axis) {
  const Tensor& first = tensors.front();
  for (const Tensor& tensor : tensors) {
    auto message = [&] {
      return fmt::format("cannot join shapes {} and {}", describe_shape(frame, first.sizes),
                         describe_shape(frame, tensor.sizes));
    };
    if (tensor.rank() != first.rank()) frame.fail(ErrorKind::Shape, "{}", message());
    for (size_t axis = 0; axis < first.rank(); ++axis)
      if (axis != free_axis) require_same_size(frame, first.sizes[axis], tensor.sizes[axis], message);
  }
}

void store_numbers(Frame& frame, const Tensor& target, llvm::ArrayRef<Tensor> numbers) {
  Values ids;
  for (const Tensor& number : numbers) ids.push_back(element_at(frame, number, {}));
  ir::Builder& builder = frame.builder;
  if (ids.size() <= most_stored_constants || !llvm::all_of(ids, [&](ValueId id) { return frame.function.bits(id); })) {
    for (auto [position, id] : llvm::enumerate(ids)) builder.store(target.buffer, frame.integer(position), id);
    return;
  }
  ir::Table table{target.element, std::string(ids.size() * size_in_bytes(target.element), '\0')};
  for (auto [position, id] : llvm::enumerate(ids))
    ir::write_element(target.element, table.bytes.data(), position, *frame.function.bits(id));
  builder.copy(target.buffer, builder.table(frame.checker.module.tables.add(std::move(table))), target.sizes[0]);
}

// Whether a view turns out to be contiguous, which its strides may show only at run time.
ValueId is_contiguous(Frame& frame, const Tensor& tensor) {
  ir::Builder& builder = frame.builder;
  ValueId result = builder.boolean(true);
  for (auto [size, stride, packed] :
       llvm::zip_equal(tensor.sizes, tensor.strides, strides_of(frame, {.sizes = tensor.sizes})))
    result = builder.both(result, builder.either(builder.equal(stride, packed), builder.equal(size, frame.integer(1))));
  return result;
}

}  // namespace

size_t checked_axis(Frame& frame, int64_t axis, size_t rank) {
  auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) frame.fail(ErrorKind::Shape, "a tensor of rank {} has no axis {}", rank, axis);
  return axis < 0 ? axis + count : axis;
}

Tensor transpose(Frame& frame, const Tensor& tensor) {
  Tensor base = stored(frame, tensor);
  return make_view(frame, base, frame.integer(0), Values(llvm::reverse(base.sizes)),
                   Values(llvm::reverse(strides_of(frame, base))));
}

Tensor reshape(Frame& frame, const Tensor& tensor, Values sizes) {
  Tensor result = stored(frame, tensor);
  require_same_size(frame, element_count(frame, tensor.sizes), element_count(frame, sizes), [&] {
    return fmt::format("cannot reshape {} to {}", describe_shape(frame, tensor.sizes), describe_shape(frame, sizes));
  });
  if (!result.strides.empty())
    result.buffer = frame.builder.branch(
        is_contiguous(frame, result), [&] { return Values{result.buffer}; },
        [&] { return Values{copy_of(frame, result).buffer}; })[0];
  return {result.element, result.unit, std::move(sizes), result.buffer};
}

Tensor flattened(Frame& frame, const Tensor& tensor) {
  return reshape(frame, tensor, {element_count(frame, tensor.sizes)});
}

Tensor stack(Frame& frame, llvm::ArrayRef<Operand> parts, int64_t given_axis) {
  if (parts.empty()) return allocate(frame, frame.float_type(), frame.units().fresh(), {frame.integer(0)});
  std::vector<Tensor> tensors = unify_parts(frame, parts);
  require_same_shapes(frame, tensors, std::nullopt);
  const Tensor& first = tensors.front();
  size_t axis = checked_axis(frame, given_axis, first.rank() + 1);
  Values sizes = first.sizes;
  sizes.insert(sizes.begin() + axis, frame.integer(std::ssize(parts)));
  Tensor result = allocate(frame, first.element, first.unit, sizes);
  if (first.rank() == 0) {
    store_numbers(frame, result, tensors);
    return result;
  }
  Values strides = strides_of(frame, result);
  ValueId step = strides[axis];
  strides.erase(strides.begin() + axis);
  for (auto [position, tensor] : llvm::enumerate(tensors))
    write_elements(frame, make_view(frame, result, frame.builder.multiply(step, position), first.sizes, strides),
                   tensor);
  return result;
}

Tensor concat(Frame& frame, llvm::ArrayRef<Operand> parts, int64_t given_axis) {
  if (parts.empty()) frame.fail(ErrorKind::Shape, "there is nothing to join");
  std::vector<Tensor> tensors = unify_parts(frame, parts);
  for (Tensor& tensor : tensors)
    if (tensor.rank() == 0) tensor.sizes = {frame.integer(1)};
  size_t axis = checked_axis(frame, given_axis, tensors.front().rank());
  require_same_shapes(frame, tensors, axis);
  Values sizes = tensors.front().sizes;
  for (const Tensor& tensor : llvm::drop_begin(tensors))
    sizes[axis] = frame.builder.add(sizes[axis], tensor.sizes[axis]);
  Tensor result = allocate(frame, tensors.front().element, tensors.front().unit, sizes);
  Values strides = strides_of(frame, result);
  ValueId start = frame.integer(0);
  for (const Tensor& tensor : tensors) {
    write_elements(frame, make_view(frame, result, frame.builder.multiply(start, strides[axis]), tensor.sizes, strides),
                   tensor);
    start = frame.builder.add(start, tensor.sizes[axis]);
  }
  return result;
}

}  // namespace scalyc::check
